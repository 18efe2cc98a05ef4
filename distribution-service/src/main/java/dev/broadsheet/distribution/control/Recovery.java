package dev.broadsheet.distribution.control;

import dev.broadsheet.distribution.status.Reports;
import dev.broadsheet.model.change.Position;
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
import dev.broadsheet.resources.SubscriptionSpec;
import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.catalog.UnreadableEntry;
import dev.broadsheet.runtime.spec.Declarations;
import dev.broadsheet.runtime.spec.Declared;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;

/**
 * Decides what replaces the catalog's unreadable records.
 *
 * <p>That is the entry before the record, if the topic still has it. Once Kafka has compacted that
 * away, the entry is made anew from the declaration, under its old UID, so that the resource finds
 * its slot, topics and position again. Until it is known which declaration that is, none that it
 * may be is taken for a new resource.
 *
 * <p>A later release's record is replaced only when its user edits or deletes the resource.
 */
final class Recovery {
  private final Reports reports;
  private final Function<UUID, Optional<String>> nameInTopics;
  private final Map<UUID, Optional<String>> names = new HashMap<>();
  private final Map<UUID, Optional<? extends Declared<?>>> firstDeclared = new HashMap<>();

  /** Takes a way to find a publication's name in the names of its topics. */
  Recovery(Reports reports, Function<UUID, Optional<String>> nameInTopics) {
    this.reports = reports;
    this.nameInTopics = nameInTopics;
  }

  /**
   * The catalog with an entry, or the lack of one, for each unreadable record that can be replaced.
   */
  CatalogView restore(CatalogView catalog, Declarations declared) {
    CatalogView next = catalog;
    // Publications come first, since subscriptions are bound to them.
    for (Kind kind : Kind.values()) {
      for (Map.Entry<UUID, UnreadableEntry> record : catalog.unreadable().entrySet()) {
        if (record.getValue().kind() == kind) {
          next = restore(next, declared, record.getKey(), record.getValue());
        }
      }
    }
    return next;
  }

  /** Whether a declaration that has no entry may belong to an unreadable record. */
  boolean mayBeUnidentified(CatalogView catalog, Kind kind, Declared<?> resource) {
    return catalog.unidentified().entrySet().stream()
        .anyMatch(it -> it.getValue().kind() == kind && mayBe(resource, kind, it.getKey()));
  }

  /** Whether a publication's commands may be needed by a subscription of which nothing is known. */
  boolean mayHaveUnidentifiedReader(CatalogView catalog, Declarations declared, Meta publication) {
    return declared.subscriptions().stream()
        .filter(
            it ->
                !hasEntry(catalog, Kind.Subscription, it)
                    && mayBeUnidentified(catalog, Kind.Subscription, it))
        .anyMatch(
            it ->
                it.spec() == null
                    || publication.answersTo(
                        it.namespace(), SubscriptionEntry.sourceOf(it.spec())));
  }

  private CatalogView restore(
      CatalogView catalog, Declarations declared, UUID uid, UnreadableEntry record) {
    Kind kind = record.kind();
    CatalogEntry last = catalog.entries(kind).get(uid);
    if (last == null && !reports.hasCaughtUp()) {
      return catalog;
    }
    Optional<? extends Declared<?>> owner =
        last == null
            ? owner(catalog, declared, kind, uid)
            : declared.of(kind).stream().filter(it -> it.is(last.meta())).findFirst();
    boolean edited = !owner.equals(firstDeclared.computeIfAbsent(uid, unused -> owner));
    if (record.laterFormat() && owner.filter(it -> edited || it.isDeleted()).isEmpty()) {
      return catalog;
    }

    Map<UUID, UnreadableEntry> others = new HashMap<>(catalog.unreadable());
    others.remove(uid);
    CatalogView without = catalog.withUnreadable(others);
    if (last != null || (owner.isEmpty() && !hasLeftTraces(kind, uid))) {
      return without;
    }
    return owner.flatMap(it -> rebuilt(without, uid, it)).orElse(catalog);
  }

  /**
   * A folder's resource has no UID of its own, so there it goes by the name in its topics or
   * reports, and only a sole match counts.
   */
  private Optional<? extends Declared<?>> owner(
      CatalogView catalog, Declarations declared, Kind kind, UUID uid) {
    List<? extends Declared<?>> candidates =
        declared.of(kind).stream()
            .filter(it -> !hasEntry(catalog, kind, it) && mayBe(it, kind, uid))
            .toList();
    Optional<? extends Declared<?>> byUid =
        candidates.stream().filter(it -> it.stored() != null).findFirst();
    if (byUid.isPresent() || candidates.size() != 1 || !declared.problems().isEmpty()) {
      return byUid;
    }
    Declared<?> sole = candidates.get(0);
    long records =
        catalog.unidentified().entrySet().stream()
            .filter(it -> it.getValue().kind() == kind && mayBe(sole, kind, it.getKey()))
            .count();
    return records == 1 ? Optional.of(sole) : Optional.empty();
  }

  private boolean mayBe(Declared<?> resource, Kind kind, UUID uid) {
    if (resource.stored() != null) {
      return resource.stored().uid().equals(uid);
    }
    return kind == Kind.Publication
        ? name(uid).equals(Optional.of(resource.name()))
        : hasLeftTraces(kind, uid)
            && (!reports.hasCaughtUp()
                || reports
                    .latest(Agent.APPLY, uid)
                    .map(Report::name)
                    .map(it -> it.equals(resource.namespace() + "/" + resource.name()))
                    .orElse(true));
  }

  /** A record that has none never was a resource's. */
  private boolean hasLeftTraces(Kind kind, UUID uid) {
    return kind == Kind.Publication
        ? name(uid).isPresent()
        : !reports.hasCaughtUp() || reports.latest(Agent.APPLY, uid).isPresent();
  }

  private Optional<String> name(UUID publication) {
    return names.computeIfAbsent(publication, nameInTopics);
  }

  private static boolean hasEntry(CatalogView catalog, Kind kind, Declared<?> resource) {
    return catalog.entries(kind).values().stream().anyMatch(it -> resource.is(it.meta()));
  }

  private Optional<CatalogView> rebuilt(CatalogView catalog, UUID uid, Declared<?> owner) {
    Map<UUID, PublicationEntry> publications = new HashMap<>(catalog.publications());
    Map<UUID, SubscriptionEntry> subscriptions = new HashMap<>(catalog.subscriptions());
    if (owner.spec() instanceof PublicationSpec spec) {
      publications.put(
          uid,
          new PublicationEntry(
              meta(Agent.CAPTURE, uid, owner),
              spec,
              null,
              Map.of(),
              owner.requests(),
              null,
              Set.of()));
    } else if (owner.spec() instanceof SubscriptionSpec spec) {
      Optional<Progress> place =
          reports
              .latest(Agent.APPLY, uid)
              .map(Report::progress)
              .filter(it -> !it.initializing() && !it.position().equals(Position.START));
      if (place.isEmpty()
          && spec.initialize() == SubscriptionSpec.Initialize.None
          && !owner.isDeleted()) {
        // Only the lost entry knew where it was to start, and any other place would skip commands.
        return Optional.empty();
      }
      subscriptions.put(
          uid,
          placed(
              catalog,
              new SubscriptionEntry(
                  meta(Agent.APPLY, uid, owner),
                  spec,
                  null,
                  0,
                  null,
                  owner.requests(),
                  Expiry.NONE,
                  false),
              place));
    } else if (owner.stored() == null || owner.stored().stage() != Declared.Stage.ABANDONED) {
      return Optional.empty();
    }
    return Optional.of(catalog.withEntries(publications, subscriptions));
  }

  /** One that has no place yet is bound as a new one is. */
  private static SubscriptionEntry placed(
      CatalogView catalog, SubscriptionEntry entry, Optional<Progress> place) {
    for (PublicationEntry publication : catalog.publications().values()) {
      if (place.isPresent()
          && publication.meta().answersTo(entry.meta().namespace(), entry.source())) {
        SubscriptionEntry bound =
            entry.boundTo(publication.meta().uid(), place.get().offset(), place.get().position());
        return publication.spec().type().hasVersions() ? bound.writing() : bound;
      }
    }
    return entry;
  }

  private Meta meta(Agent agent, UUID uid, Declared<?> owner) {
    long generation =
        owner.stored() == null
            ? reports.latest(agent, uid).map(Report::generation).orElse(1L)
            : owner.stored().generation();
    return new Meta(uid, owner.namespace(), owner.name(), generation, false, false);
  }
}
