package dev.broadsheet.runtime.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;

import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.runtime.Json;
import dev.broadsheet.runtime.kafka.FencedWriter;
import dev.broadsheet.runtime.kafka.TopicReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * The whole catalog at one moment. In the topic, an entry's key is its kind and UID.
 *
 * @param installation the one that wrote the entries, if any did
 */
public record CatalogView(
    Map<UUID, PublicationEntry> publications,
    Map<UUID, SubscriptionEntry> subscriptions,
    String installation) {
  public static final CatalogView EMPTY = new CatalogView(Map.of(), Map.of());

  private static final String INSTALLATION = "installation";
  private static final String PUBLICATION = "publication/";
  private static final String SUBSCRIPTION = "subscription/";

  public CatalogView {
    publications = Map.copyOf(publications);
    subscriptions = Map.copyOf(subscriptions);
  }

  public CatalogView(
      Map<UUID, PublicationEntry> publications, Map<UUID, SubscriptionEntry> subscriptions) {
    this(publications, subscriptions, "");
  }

  /** Reads the topic up to an offset, and leaves the reader there. */
  public static CatalogView load(TopicReader reader, long end) {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    reader.scan(reader.start(), end, records::add);
    return EMPTY.with(records);
  }

  public CatalogView writtenBy(String writer) {
    return new CatalogView(publications, subscriptions, writer);
  }

  /** Whether it holds another installation's resources, which this one would take for deleted. */
  public boolean isForeignTo(String reader) {
    return !installation.equals(reader) && !(publications.isEmpty() && subscriptions.isEmpty());
  }

  public boolean has(UUID uid) {
    return publications.containsKey(uid) || subscriptions.containsKey(uid);
  }

  public Optional<PublicationEntry> publicationOf(SubscriptionEntry subscription) {
    return Optional.ofNullable(subscription.publication()).map(publications::get);
  }

  /** The living subscriptions that are bound to a publication. */
  public List<SubscriptionEntry> subscriptionsOf(UUID publication) {
    return subscriptions.values().stream()
        .filter(entry -> publication.equals(entry.publication()) && !entry.meta().deleting())
        .toList();
  }

  /** The sites that are being deleted, and may still have writes to send to a publication. */
  public List<SubscriptionEntry> sitesLeaving(PublicationEntry hub) {
    return subscriptions.values().stream()
        .filter(
            it ->
                hub.spec().type() == PublicationSpec.Type.Merge
                    && hub.meta().uid().equals(it.publication())
                    && it.isSendingLastWrites())
        .toList();
  }

  public Optional<SnapshotOrder> snapshotOf(UUID publication) {
    return Optional.ofNullable(publications.get(publication)).map(PublicationEntry::snapshot);
  }

  /** The names that pull subscriptions give. */
  public Set<String> sites() {
    return subscriptions.values().stream()
        .flatMap(it -> Stream.ofNullable(it.spec().site()))
        .collect(toSet());
  }

  /**
   * All that a site may know: its subscriptions, and their publications. It goes by the site's
   * name.
   */
  public CatalogView forSite(String site) {
    Map<UUID, SubscriptionEntry> own = new HashMap<>(subscriptions);
    own.values().removeIf(it -> !site.equals(it.spec().site()));
    Map<UUID, PublicationEntry> subscribed = new HashMap<>();
    own.values()
        .forEach(
            subscription ->
                publicationOf(subscription)
                    .ifPresent(
                        it -> {
                          Map<UUID, SnapshotOrder> copies = new HashMap<>(it.copies());
                          copies.keySet().retainAll(own.keySet());
                          subscribed.put(
                              it.meta().uid(),
                              new PublicationEntry(
                                  it.meta(), it.spec(), it.snapshot(), copies, Requests.NONE));
                        }));
    return new CatalogView(subscribed, own, site);
  }

  public void store(CatalogView earlier, FencedWriter writer) {
    store(earlier, writer::send);
  }

  /** Sends the keys and values that turn an earlier view into this one. */
  public void store(CatalogView earlier, BiConsumer<byte[], byte @Nullable []> writer) {
    // First, so that a reader never has entries under the wrong name.
    writer.accept(INSTALLATION.getBytes(UTF_8), Json.write(installation));
    store(PUBLICATION, earlier.publications, publications, writer);
    store(SUBSCRIPTION, earlier.subscriptions, subscriptions, writer);
  }

  CatalogView with(List<ConsumerRecord<byte[], byte[]>> records) {
    Map<UUID, PublicationEntry> nextPublications = new HashMap<>(publications);
    Map<UUID, SubscriptionEntry> nextSubscriptions = new HashMap<>(subscriptions);
    String writer = installation;
    for (ConsumerRecord<byte[], byte[]> record : records) {
      if (new String(record.key(), UTF_8).equals(INSTALLATION)) {
        writer = Json.read(record.value(), String.class);
      }
      take(record, PUBLICATION, PublicationEntry.class, nextPublications);
      take(record, SUBSCRIPTION, SubscriptionEntry.class, nextSubscriptions);
    }
    return new CatalogView(nextPublications, nextSubscriptions, writer);
  }

  private static <T> void take(
      ConsumerRecord<byte[], byte[]> record, String kind, Class<T> type, Map<UUID, T> entries) {
    String key = new String(record.key(), UTF_8);
    if (key.startsWith(kind)) {
      UUID uid = UUID.fromString(key.substring(kind.length()));
      if (record.value() == null) {
        entries.remove(uid);
      } else {
        entries.put(uid, Json.read(record.value(), type));
      }
    }
  }

  private static <T> void store(
      String kind,
      Map<UUID, T> before,
      Map<UUID, T> after,
      BiConsumer<byte[], byte @Nullable []> writer) {
    Set<UUID> uids = new HashSet<>(before.keySet());
    uids.addAll(after.keySet());
    for (UUID uid : uids) {
      T entry = after.get(uid);
      if (!Objects.equals(before.get(uid), entry)) {
        writer.accept((kind + uid).getBytes(UTF_8), entry == null ? null : Json.write(entry));
      }
    }
  }
}
