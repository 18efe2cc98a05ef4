package dev.broadsheet.distribution.control;

import dev.broadsheet.distribution.site.SiteCatalogs;
import dev.broadsheet.distribution.site.SiteRelay;
import dev.broadsheet.distribution.source.ResourceSource;
import dev.broadsheet.distribution.status.Overview;
import dev.broadsheet.distribution.status.PhaseWatch;
import dev.broadsheet.distribution.status.ProgressBoard;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.RemedyCommands;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.runtime.Settings;
import dev.broadsheet.runtime.catalog.Catalog;
import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.catalog.UnreadableEntry;
import dev.broadsheet.runtime.kafka.FencedWriter;
import dev.broadsheet.runtime.kafka.TopicReader;
import dev.broadsheet.runtime.kafka.Topics;
import dev.broadsheet.runtime.progress.ProgressChannel;
import dev.broadsheet.runtime.spec.Declarations;
import dev.broadsheet.runtime.work.Job;
import dev.broadsheet.runtime.work.Run;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The catalog's only writer. It also creates and deletes topics and trims commands, all on one
 * thread, so nothing is trimmed between a snapshot's order and its position.
 */
@Singleton
public final class Controller implements Job {
  /** The controller is shared out like any resource's work, under this name. */
  public static final Meta IDENTITY = new Meta(new UUID(0, 0), "", "catalog", 1, false, false);

  private static final Duration TICK = Duration.ofMillis(250);

  /** How long the rules rest while nothing happens but time. */
  private static final Duration REST = Duration.ofSeconds(1);

  private final Clock clock;
  private final Topics topics;
  private final ResourceSource source;
  private final ProgressBoard board;
  private final ProgressChannel channel;
  private final Trimming trimming;
  private final Catalog followed;
  private final Overview overview;
  private final RemedyCommands commands;
  private final Duration deletionDelay;

  Controller(
      Topics topics,
      ResourceSource source,
      ProgressBoard board,
      ProgressChannel channel,
      Catalog followed,
      Overview overview,
      Settings settings,
      Clock clock) {
    this.clock = clock;
    this.followed = followed;
    this.overview = overview;
    this.commands = settings.commands().withoutPaths();
    this.deletionDelay = settings.deletionDelay();
    this.topics = topics;
    this.source = source;
    this.board = board;
    this.channel = channel;
    this.trimming = new Trimming(topics, board, settings, clock);
  }

  @Override
  public void run(Run run) throws InterruptedException {
    FencedWriter writer = run.own(topics.fencedWriter(topics.catalog()));
    CatalogView catalog;
    long checked;
    try (TopicReader reader = topics.reader(topics.catalog())) {
      checked = reader.end();
      catalog = CatalogView.load(reader, checked);
    }
    if (catalog.isForeignTo(followed.installation())) {
      throw Reason.ForeignCatalog.fault(
              "Another installation has begun to use these topics.",
              "Give each its own topic prefix.")
          .exception();
    }
    readable(catalog).forEach(this::deleteOldSnapshots);
    SiteCatalogs sites = new SiteCatalogs(topics, writer);
    sites.store(catalog);
    writer.commit();
    record(catalog.withAbsences(Map.of()), catalog, source.declarations());
    PhaseWatch phases = new PhaseWatch(board.operations(), clock.instant());
    List<String> topicNotices = topics.audit();

    Recovery recovery = new Recovery(board, topics::publicationName);
    CatalogRules rules =
        new CatalogRules(board, trimming::commandsEnd, new DeletionDelay(deletionDelay), recovery);
    Duration trimEvery = trimming.period();
    Instant nextTrim = clock.instant().plus(trimEvery);
    List<Object> seen = List.of();
    Instant restUntil = Instant.EPOCH;
    while (true) {
      Declarations declared = source.confirmed(catalog);
      run.notices(Stream.concat(topicNotices.stream(), declared.problems().stream()).toList());
      checked = overwriteStrays(catalog, checked, writer, run);
      List<Object> inputs = List.of(catalog, declared, board.turns());
      if (!inputs.equals(seen) || clock.instant().isAfter(restUntil)) {
        seen = inputs;
        restUntil = clock.instant().plus(REST);
        CatalogView next =
            rules.next(catalog, declared, clock.instant()).writtenBy(followed.installation());
        if (!next.equals(catalog)) {
          change(catalog, next, writer, sites, run);
          record(catalog, next, declared);
          catalog = next;
        }
        if (overview.isInformed()) {
          phases.changes(overview.statuses(catalog, declared, false)).forEach(channel::record);
        }
      }
      if (clock.instant().isAfter(nextTrim) && board.hasCaughtUp()) {
        CatalogView next = trimming.expire(catalog, clock.instant());
        if (!next.equals(catalog)) {
          change(catalog, next, writer, sites, run);
          catalog = next;
        }
        topicNotices = new ArrayList<>();
        for (PublicationEntry publication : readable(catalog)) {
          if (!recovery.mayHaveUnidentifiedReader(catalog, declared, publication.meta())) {
            topicNotices.addAll(trimming.trim(catalog, publication));
          }
        }
        sites.restore(catalog);
        writer.commit();
        topicNotices.addAll(topics.audit());
        forgetDeleted(catalog);
        nextTrim = clock.instant().plus(trimEvery);
      }
      run.running();
      Thread.sleep(TICK.toMillis());
    }
  }

  private void record(CatalogView before, CatalogView after, Declarations declared) {
    new CatalogOperations(declared, commands, clock.instant())
        .between(before, after)
        .forEach(channel::record);
  }

  /** The last readable entry of any other may be out of date, so its topics are left alone. */
  private static List<PublicationEntry> readable(CatalogView catalog) {
    return catalog.publications().values().stream()
        .filter(it -> !catalog.unreadable().containsKey(it.meta().uid()))
        .toList();
  }

  /**
   * Writes again the entries that something else has overwritten with unreadable records. No later
   * release can have, or it would have fenced this writer.
   *
   * @param checked the offset before which that has been done; the next is returned
   */
  private long overwriteStrays(CatalogView catalog, long checked, FencedWriter writer, Run run) {
    Map<UUID, UnreadableEntry> strays = new HashMap<>(followed.view().unreadable());
    strays.values().removeIf(it -> it.offset() < checked);
    strays.keySet().removeAll(catalog.unreadable().keySet());
    if (strays.isEmpty()) {
      return checked;
    }
    CatalogView stored = catalog.withUnreadable(strays);
    catalog.store(stored, writer);
    run.commit(writer::commit);
    CatalogLog.change(stored, catalog);
    return strays.values().stream().mapToLong(UnreadableEntry::offset).max().orElseThrow() + 1;
  }

  /** No entry ever names a topic that does not exist yet, or outlives the need to delete one. */
  private void change(
      CatalogView before, CatalogView after, FencedWriter writer, SiteCatalogs sites, Run run) {
    List<PublicationEntry> withdrawn = new ArrayList<>();
    for (PublicationEntry entry : after.publications().values()) {
      PublicationEntry old = before.publications().get(entry.meta().uid());
      if (old == null || !old.keepsBaseline()) {
        topics.baseline(entry).ifPresent(topics::createData);
      }
      if (old == null) {
        topics.createData(topics.log(entry));
        topics.createData(topics.commands(entry));
      } else if (before.unreadable().containsKey(entry.meta().uid())) {
        // The entry before an unreadable one may name a snapshot that has since been deleted.
        entry.orders().forEach(order -> topics.createData(topics.snapshot(entry, order)));
      } else {
        entry.orders().stream()
            .filter(order -> !old.orders().contains(order))
            .forEach(order -> topics.createData(topics.snapshot(entry, order)));
        if (!entry.orders().containsAll(old.orders())) {
          withdrawn.add(entry);
        }
      }
    }
    for (PublicationEntry entry : before.publications().values()) {
      if (!after.publications().containsKey(entry.meta().uid())) {
        topics.deleteExcept(entry, Set.of());
      }
    }
    before.unidentified().keySet().stream()
        .filter(uid -> !after.has(uid))
        .forEach(topics::deletePublication);
    sites.store(after);
    after.store(before, writer);
    run.commit(writer::commit);
    CatalogLog.change(before, after);
    withdrawn.forEach(this::deleteOldSnapshots);
  }

  private void deleteOldSnapshots(PublicationEntry publication) {
    Set<String> kept =
        new HashSet<>(List.of(topics.log(publication), topics.commands(publication)));
    publication.orders().forEach(order -> kept.add(topics.snapshot(publication, order)));
    topics.baseline(publication).ifPresent(kept::add);
    topics.deleteExcept(publication, kept);
  }

  private void forgetDeleted(CatalogView catalog) {
    Predicate<UUID> exists =
        uid ->
            uid.equals(IDENTITY.uid())
                || PublicationEntry.copiers(uid).stream().anyMatch(catalog::has)
                || catalog.sites().stream()
                    .anyMatch(site -> SiteRelay.identity(site).uid().equals(uid));
    board.resources().stream().filter(exists.negate()).forEach(channel::forget);
    board.history().surplus(exists).forEach(channel::forget);
    board.operations().surplus(exists, clock.instant()).forEach(channel::forget);
  }
}
