package dev.broadsheet.runtime.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.model.fault.FormatFaults;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.protocol.catalog.Absence;
import dev.broadsheet.protocol.catalog.CatalogEntry;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.protocol.json.Json;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The catalog's form in its topic, where a key is a kind and a UID. No record can make reading
 * fail.
 */
final class CatalogRecords {
  private static final Logger LOG = Logger.getLogger(CatalogRecords.class);
  private static final String INSTALLATION = "installation";
  private static final String ABSENCE = "absence";
  private static final Pattern KEY =
      Pattern.compile("([a-z]+)/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})");

  private final Map<UUID, PublicationEntry> publications;
  private final Map<UUID, SubscriptionEntry> subscriptions;
  private final Map<UUID, Absence> absences;
  private final Map<UUID, UnreadableEntry> unreadable;
  private String installation;

  private CatalogRecords(CatalogView view) {
    publications = new HashMap<>(view.publications());
    subscriptions = new HashMap<>(view.subscriptions());
    absences = new HashMap<>(view.absences());
    unreadable = new HashMap<>(view.unreadable());
    installation = view.installation();
  }

  static CatalogView read(CatalogView earlier, List<ConsumerRecord<byte[], byte[]>> records) {
    CatalogRecords next = new CatalogRecords(earlier);
    records.forEach(next::take);
    return new CatalogView(
        next.publications, next.subscriptions, next.installation, next.absences, next.unreadable);
  }

  /**
   * Sends what turns one view into another. A record that is still unreadable in the second stays
   * as it is.
   */
  static void write(
      CatalogView before, CatalogView after, BiConsumer<byte[], byte @Nullable []> writer) {
    BiConsumer<String, @Nullable Object> send =
        (key, value) ->
            writer.accept(key.getBytes(UTF_8), value == null ? null : Json.write(value));
    // First, so that a reader never has entries under the wrong name.
    send.accept(INSTALLATION, after.installation());
    for (Kind kind : Kind.values()) {
      Set<UUID> uids = differing(before.entries(kind), after.entries(kind));
      before
          .unreadable()
          .forEach(
              (uid, entry) -> {
                if (entry.kind() == kind) {
                  uids.add(uid);
                }
              });
      uids.removeAll(after.unreadable().keySet());
      uids.forEach(uid -> send.accept(kind.label() + "/" + uid, after.entries(kind).get(uid)));
    }
    differing(before.absences(), after.absences())
        .forEach(uid -> send.accept(ABSENCE + "/" + uid, after.absences().get(uid)));
  }

  private static Set<UUID> differing(Map<UUID, ?> before, Map<UUID, ?> after) {
    Set<UUID> uids = new HashSet<>(before.keySet());
    uids.addAll(after.keySet());
    uids.removeIf(uid -> Objects.equals(before.get(uid), after.get(uid)));
    return uids;
  }

  private void take(ConsumerRecord<byte[], byte[]> record) {
    String key = record.key() == null ? "" : new String(record.key(), UTF_8);
    Matcher parts = KEY.matcher(key);
    try {
      if (key.equals(INSTALLATION)) {
        installation = Json.read(record.value(), String.class);
      } else if (parts.matches()) {
        take(record, parts.group(1), UUID.fromString(parts.group(2)));
      }
    } catch (ReplicationException e) {
      LOG.warnf(
          "Passed over the record at offset %d of %s, which cannot be read.",
          record.offset(), record.topic());
    }
  }

  private void take(ConsumerRecord<byte[], byte[]> record, String kind, UUID uid) {
    if (kind.equals(Kind.Publication.label())) {
      take(record, Kind.Publication, uid, PublicationEntry.class, publications);
    } else if (kind.equals(Kind.Subscription.label())) {
      take(record, Kind.Subscription, uid, SubscriptionEntry.class, subscriptions);
    } else if (kind.equals(ABSENCE)) {
      absences.compute(
          uid,
          (unused, old) ->
              record.value() == null ? null : Json.read(record.value(), Absence.class));
    }
  }

  /** The entry before an unreadable one stays, so that its topics and commands do. */
  private <T extends CatalogEntry> void take(
      ConsumerRecord<byte[], byte[]> record,
      Kind kind,
      UUID uid,
      Class<T> type,
      Map<UUID, T> entries) {
    try {
      entries.compute(
          uid,
          (unused, old) ->
              record.value() == null ? null : whole(Json.read(record.value(), type), uid));
      unreadable.remove(uid);
    } catch (ReplicationException e) {
      unreadable.put(
          uid, new UnreadableEntry(kind, record.offset(), e.fault().is(Reason.UnknownFormat)));
    }
  }

  /** JSON leaves null in any field that it lacks. */
  private static <T extends CatalogEntry> T whole(T entry, UUID uid) {
    if (!Stream.of(entry.meta(), entry.spec()).allMatch(Objects::nonNull)
        || !uid.equals(entry.meta().uid())
        || !Stream.of(entry.meta().namespace(), entry.meta().name()).allMatch(Objects::nonNull)) {
      throw FormatFaults.damaged("it is not this resource's entry");
    }
    return entry;
  }
}
