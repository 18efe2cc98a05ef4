package dev.broadsheet.distribution.control;

import static java.util.Objects.requireNonNullElseGet;

import dev.broadsheet.distribution.status.Reports;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.protocol.catalog.Absence;
import dev.broadsheet.protocol.catalog.CatalogEntry;
import dev.broadsheet.protocol.catalog.Expiry;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.protocol.progress.Progress;
import dev.broadsheet.protocol.progress.Report;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.resources.SubscriptionSpec;
import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.spec.Declarations;
import dev.broadsheet.runtime.spec.Declared;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides the next catalog, from the last one, what is declared, and what agents report. */
final class CatalogRules {

  /** Lets every worker of a removed publication stop before its topics go. */
  private static final Duration SETTLE = Duration.ofSeconds(1);

  /** How long a deletion waits for a site that does not report. */
  static final Duration SITE_TIMEOUT = Duration.ofSeconds(30);

  private final Reports reports;
  private final SnapshotRules snapshots;
  private final Function<PublicationEntry, Long> commandsEnd;
  private final DeletionDelay delay;
  private final Recovery recovery;
  private final Map<UUID, Instant> unboundSince = new HashMap<>();
  private final Map<UUID, Instant> deletingSince = new HashMap<>();

  /** Takes a way to find the end of an existing publication's commands topic. */
  CatalogRules(
      Reports reports,
      Function<PublicationEntry, Long> commandsEnd,
      DeletionDelay delay,
      Recovery recovery) {
    this.delay = delay;
    this.recovery = recovery;
    this.reports = reports;
    this.snapshots = new SnapshotRules(reports, commandsEnd);
    this.commandsEnd = commandsEnd;
  }

  CatalogView next(CatalogView stored, Declarations written, Instant now) {
    CatalogView restored = recovery.restore(stored, Hubs.among(written, stored));
    Declarations declared = Hubs.among(written.checkedAgainst(restored), restored);
    CatalogView catalog = restored.withAbsences(delay.absences(restored, declared, now));

    Map<UUID, PublicationEntry> publications = publications(catalog, declared, now);
    Map<UUID, SubscriptionEntry> subscriptions = subscriptions(catalog, declared, now);
    subscriptions.replaceAll((uid, entry) -> bind(entry, publications.values(), catalog, now));
    deletingSince.keySet().retainAll(subscriptions.keySet());
    unboundSince.keySet().retainAll(subscriptions.keySet());
    subscriptions.values().forEach(entry -> call(entry, publications));
    publications.replaceAll(
        (uid, entry) ->
            catalog.unreadable().containsKey(uid) ? entry : entry.serving(subscriptions.values()));

    Map<UUID, Absence> absences = new HashMap<>(catalog.absences());
    absences
        .entrySet()
        .removeIf(
            it -> it.getValue().isOver(now) && !catalog.unreadable().containsKey(it.getKey()));
    return catalog.withEntries(publications, subscriptions).withAbsences(absences);
  }

  private Map<UUID, PublicationEntry> publications(
      CatalogView catalog, Declarations declared, Instant now) {
    Map<UUID, PublicationEntry> publications = new HashMap<>();
    for (PublicationEntry entry : catalog.publications().values()) {
      if (catalog.unreadable().containsKey(entry.meta().uid())) {
        publications.put(entry.meta().uid(), entry);
      } else if (!isRemoved(Agent.CAPTURE, entry.meta(), now)
          || Hubs.of(entry.meta(), catalog).isPresent()) {
        Optional<Declared<PublicationSpec>> wanted = find(declared.publications(), entry.meta());
        Meta meta = nextMeta(catalog, entry, wanted.orElse(null), now);
        PublicationSpec spec = nextSpec(entry.meta(), meta, wanted).orElse(entry.spec());
        publications.put(
            meta.uid(),
            new PublicationEntry(
                    meta,
                    spec,
                    snapshots.shared(catalog, entry, now),
                    snapshots.own(catalog, entry),
                    nextRequests(wanted, entry.requests()),
                    null,
                    Set.of())
                .following(entry, now));
      }
    }
    List<Meta> knownPublications =
        publications.values().stream().map(PublicationEntry::meta).toList();
    admit(
        catalog,
        Kind.Publication,
        declared.publications(),
        knownPublications,
        (meta, spec) ->
            publications.put(
                meta.uid(),
                new PublicationEntry(
                    meta,
                    spec,
                    null,
                    Map.of(),
                    nextRequests(find(declared.publications(), meta), Requests.NONE),
                    null,
                    Set.of())));

    return publications;
  }

  private Map<UUID, SubscriptionEntry> subscriptions(
      CatalogView catalog, Declarations declared, Instant now) {
    Map<UUID, SubscriptionEntry> subscriptions = new HashMap<>();
    for (SubscriptionEntry entry : catalog.subscriptions().values()) {
      if (catalog.unreadable().containsKey(entry.meta().uid())) {
        subscriptions.put(entry.meta().uid(), entry);
      } else if (!isRemoved(Agent.APPLY, entry.meta(), now) && !isOrphaned(entry, catalog, now)) {
        Optional<Declared<SubscriptionSpec>> wanted = find(declared.subscriptions(), entry.meta());
        Meta meta = nextMeta(catalog, entry, wanted.orElse(null), now);
        SubscriptionSpec spec = nextSpec(entry.meta(), meta, wanted).orElse(entry.spec());
        Requests requests = nextRequests(wanted, entry.requests());
        subscriptions.put(
            meta.uid(),
            new SubscriptionEntry(
                meta,
                spec,
                entry.publication(),
                entry.commandsOffset(),
                entry.start(),
                requests,
                nextExpiry(entry, requests, now),
                entry.writes()));
      }
    }
    List<Meta> knownSubscriptions =
        subscriptions.values().stream().map(SubscriptionEntry::meta).toList();
    admit(
        catalog,
        Kind.Subscription,
        declared.subscriptions(),
        knownSubscriptions,
        (meta, spec) ->
            subscriptions.put(
                meta.uid(),
                new SubscriptionEntry(
                    meta,
                    spec,
                    null,
                    0,
                    null,
                    nextRequests(find(declared.subscriptions(), meta), Requests.NONE),
                    Expiry.NONE,
                    false)));
    return subscriptions;
  }

  private static <S> Optional<Declared<S>> find(List<Declared<S>> declared, Meta meta) {
    return declared.stream().filter(it -> it.is(meta)).findFirst();
  }

  /** A declaration waits while it may be another name for a resource that is there already. */
  private <S> void admit(
      CatalogView catalog,
      Kind kind,
      List<Declared<S>> declared,
      List<Meta> known,
      BiConsumer<Meta, S> add) {
    for (Declared<S> resource : declared) {
      S spec = resource.spec();
      Declared.Stored stored =
          requireNonNullElseGet(
              resource.stored(),
              () -> new Declared.Stored(UUID.randomUUID(), 1, Declared.Stage.GUARDED));
      if (spec != null
          && stored.stage() == Declared.Stage.GUARDED
          && known.stream().noneMatch(resource::is)
          && catalog.absentWith(kind, resource.namespace(), spec).isEmpty()
          && !recovery.mayBeUnidentified(catalog, kind, resource)) {
        add.accept(
            new Meta(
                stored.uid(),
                resource.namespace(),
                resource.name(),
                stored.generation(),
                false,
                false),
            spec);
      }
    }
  }

  private static Meta nextMeta(
      CatalogView catalog, CatalogEntry entry, @Nullable Declared<?> declared, Instant now) {
    Meta meta = entry.meta();
    if (declared == null) {
      Absence absence = catalog.absences().get(meta.uid());
      return absence != null && absence.isOver(now) ? meta.deleted(false) : meta;
    }
    Declared.Stored stored = declared.stored();
    if (stored == null) {
      return declared.spec() == null || entry.spec().equals(declared.spec())
          ? meta
          : meta.atGeneration(meta.generation() + 1);
    }
    // An instance whose watch is behind must not take an edit back.
    Meta edited =
        declared.spec() != null && stored.generation() > meta.generation()
            ? meta.atGeneration(stored.generation())
            : meta;
    return switch (stored.stage()) {
      case NEW, GUARDED -> edited;
      case DELETING -> (meta.deleting() ? edited : meta).deleted(false);
      case ABANDONED -> meta.deleted(true);
    };
  }

  private static <S> Optional<S> nextSpec(Meta before, Meta after, Optional<Declared<S>> declared) {
    return declared.filter(unused -> after.generation() > before.generation()).map(Declared::spec);
  }

  private boolean isRemoved(Agent agent, Meta meta, Instant now) {
    return meta.deleting()
        && reports
            .latest(agent, meta.uid())
            .filter(
                report ->
                    report.activity() == Report.Activity.REMOVED
                        && report.since().plus(SETTLE).isBefore(now))
            .isPresent();
  }

  /**
   * A site may be gone for good, and the position row that it leaves holds nothing back. One that
   * writes is waited for until it is abandoned.
   */
  private boolean isOrphaned(SubscriptionEntry entry, CatalogView catalog, Instant now) {
    UUID uid = entry.meta().uid();
    return entry.meta().deleting()
        && !catalog.isSendingLastWrites(entry)
        && entry.spec().site() != null
        && deletingSince.computeIfAbsent(uid, unused -> now).plus(SITE_TIMEOUT).isBefore(now)
        && reports.latest(Agent.APPLY, uid).filter(it -> it.isFresh(now)).isEmpty();
  }

  private SubscriptionEntry bind(
      SubscriptionEntry entry,
      Collection<PublicationEntry> publications,
      CatalogView before,
      Instant now) {
    Optional<PublicationEntry> named =
        publications.stream()
            .filter(
                it ->
                    it.meta().answersTo(entry.meta().namespace(), entry.source())
                        || (before.isSendingLastWrites(entry)
                            && it.meta().namespace().equals(entry.meta().namespace())
                            && it.meta().name().equals(entry.source())))
            .findFirst();
    UUID uid = named.map(it -> it.meta().uid()).orElse(null);
    if (Objects.equals(uid, entry.publication())
        || Stream.of(entry.meta().uid(), entry.publication())
            .filter(Objects::nonNull)
            .anyMatch(before.unreadable()::containsKey)) {
      return entry;
    }
    Optional<PublicationEntry> running =
        named.filter(it -> before.publications().containsKey(it.meta().uid()));
    if (entry.spec().initialize() == SubscriptionSpec.Initialize.None
        && running
            .filter(it -> !it.spec().type().hasVersions() && isBehind(it, entry, now))
            .isPresent()) {
      return entry.boundTo(null, 0, null);
    }
    unboundSince.remove(entry.meta().uid());
    // In this order, so that no frame after the offset is older unless it is a repeat.
    Position start = running.flatMap(this::stored).map(Progress::position).orElse(null);
    SubscriptionEntry bound = entry.boundTo(uid, running.map(commandsEnd).orElse(0L), start);
    return named.filter(it -> it.spec().type().hasVersions()).isPresent() ? bound.writing() : bound;
  }

  /**
   * A subscriber that waits for its publication to catch up would otherwise start at its next run,
   * and miss all until then.
   */
  private void call(SubscriptionEntry entry, Map<UUID, PublicationEntry> publications) {
    Instant since = unboundSince.get(entry.meta().uid());
    if (since != null) {
      publications.replaceAll(
          (uid, it) ->
              it.meta().answersTo(entry.meta().namespace(), entry.source())
                  ? it.called(since.plusMillis(1))
                  : it);
    }
  }

  /** What was committed before a subscriber came with its own copy must not be applied to it. */
  private boolean isBehind(
      PublicationEntry publication, SubscriptionEntry subscription, Instant now) {
    Instant since = unboundSince.computeIfAbsent(subscription.meta().uid(), unused -> now);
    return stored(publication).filter(it -> it.asOf().isAfter(since)).isEmpty();
  }

  private Optional<Progress> stored(PublicationEntry publication) {
    return reports.latest(Agent.DISTRIBUTION, publication.meta().uid()).map(Report::progress);
  }

  /** Only a request that needs no commands brings an expired subscription back. */
  private static Expiry nextExpiry(SubscriptionEntry entry, Requests requests, Instant now) {
    boolean asked =
        isNew(requests.reinitialize(), entry.requests().reinitialize())
            || isNew(requests.repair(), entry.requests().repair());
    return entry.expiry().passed() && asked ? new Expiry(null, false, now) : entry.expiry();
  }

  private static boolean isNew(@Nullable String value, @Nullable String before) {
    return value != null && !value.equals(before) && Requests.table(value).isEmpty();
  }

  private static <S> Requests nextRequests(Optional<Declared<S>> declared, Requests before) {
    return declared.filter(it -> it.spec() != null).map(Declared::requests).orElse(before);
  }
}
