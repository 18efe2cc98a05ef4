package dev.broadsheet.protocol.catalog;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.model.fault.RemedyCommands;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.resources.Messages;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.resources.Requests;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An accepted publication.
 *
 * @param copies the snapshots that single subscriptions have asked for, by {@link #copier}
 * @param calledAt when one that runs only at times was last called on to run at once
 * @param wholeRows the tables and wildcards of which a subscription needs every value of each
 *     change
 */
public record PublicationEntry(
    Meta meta,
    PublicationSpec spec,
    @Nullable SnapshotOrder snapshot,
    Map<UUID, SnapshotOrder> copies,
    Requests requests,
    @Nullable Instant calledAt,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Set<TableName> wholeRows)
    implements CatalogEntry {
  /** How many snapshots of its own a subscription may read at once. A power of two. */
  public static final int COPIERS = 4;

  public PublicationEntry {
    copies = Map.copyOf(Objects.requireNonNullElse(copies, Map.of()));
    requests = Objects.requireNonNullElse(requests, Requests.NONE);
    wholeRows = Set.copyOf(Objects.requireNonNullElse(wholeRows, Set.of()));
  }

  /**
   * This entry with what its subscriptions need of capture. An event of Debezium's has a whole row,
   * which only a log leaves values out of.
   */
  public PublicationEntry serving(Collection<SubscriptionEntry> subscriptions) {
    boolean readsLog =
        spec.method() == null
            || spec.method() == CaptureMethod.Log
            || spec.method() == CaptureMethod.Cdc;
    Set<TableName> tables =
        subscriptions.stream()
            .filter(it -> readsLog && meta.answersTo(it.meta().namespace(), it.source()))
            .map(SubscriptionEntry::spec)
            .filter(
                it -> it.messages() != null && it.messages().format() == Messages.Format.Debezium)
            .flatMap(
                it ->
                    it.articles().isEmpty()
                        ? plan().articles().stream()
                        : it.articles().stream()
                            .map(one -> new TableName(one.schema(), one.name())))
            .collect(toSet());
    return new PublicationEntry(meta, spec, snapshot, copies, requests, calledAt, tables);
  }

  /** Every snapshot that stands. */
  public List<SnapshotOrder> orders() {
    return Stream.concat(Stream.ofNullable(snapshot), copies.values().stream()).toList();
  }

  /** When one that runs only at times has to read again, having read all up to a moment. */
  public Instant dueAfter(Instant read) {
    return calledAt != null && calledAt.isAfter(read)
        ? calledAt
        : spec.timetable().map(it -> it.after(read)).orElse(Instant.MAX);
  }

  /**
   * This entry as the successor of another: called on if it is asked to, its articles have changed,
   * or a subscriber will wait for its log to pass a snapshot.
   */
  public PublicationEntry following(PublicationEntry before, Instant now) {
    boolean called =
        (requests.sync() != null && !requests.sync().equals(before.requests.sync()))
            || !spec.articles().equals(before.spec.articles())
            || (!keepsBaseline() && !before.orders().containsAll(orders()));
    return new PublicationEntry(
        meta,
        spec,
        snapshot,
        copies,
        requests,
        !spec.runsAtTimes() ? null : called ? now : before.calledAt,
        wholeRows);
  }

  /** This entry, called on to have read all up to a moment. */
  public PublicationEntry called(Instant at) {
    return spec.runsAtTimes() && (calledAt == null || at.isAfter(calledAt))
        ? new PublicationEntry(meta, spec, snapshot, copies, requests, at, wholeRows)
        : this;
  }

  public boolean keepsBaseline() {
    return spec.method() == CaptureMethod.SnapshotDiff;
  }

  public PublicationPlan plan() {
    return spec.plan(meta.uid(), meta.namespace(), meta.name()).withWholeRows(wholeRows);
  }

  /** The UID of the agent that takes the snapshots for one of a subscription's sessions. */
  public static UUID copier(UUID subscription, int session) {
    return new UUID(
        subscription.getMostSignificantBits(), subscription.getLeastSignificantBits() ^ session);
  }

  /**
   * All of a subscription's. Given any of them, it returns the same ones, the subscription's own
   * UID among them.
   */
  public static List<UUID> copiers(UUID subscription) {
    return IntStream.range(0, COPIERS).mapToObj(it -> copier(subscription, it)).toList();
  }

  /** The snapshots that one subscription has asked for. */
  public Map<UUID, SnapshotOrder> copiesFor(UUID subscription) {
    return copiers(subscription).stream()
        .filter(copies::containsKey)
        .collect(toMap(it -> it, copies::get));
  }

  /** Names such an agent: it reports as itself, and is measured as this. */
  public Meta copyingAs(UUID copier) {
    return new Meta(copier, meta.namespace(), meta.name(), meta.generation(), false, false);
  }

  /**
   * The name of the publication that distribution derives from another, for subscriptions that
   * write back. No resource can have it.
   */
  public static String hubOf(String name) {
    return name + "_hub";
  }

  /** Whether it is such a one. */
  public boolean servesWriteBack() {
    return meta.name().endsWith(hubOf(""));
  }

  /** A hub's are those of the publication that it is derived from. */
  @Override
  public RemedyCommands commands(RemedyCommands any) {
    return any.ofPublication(meta.namespace(), meta.name().replace(hubOf(""), ""));
  }
}
