package dev.broadsheet.runtime.catalog;

import static java.util.stream.Collectors.toSet;

import dev.broadsheet.protocol.catalog.Absence;
import dev.broadsheet.protocol.catalog.CatalogEntry;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.catalog.SnapshotOrder;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.runtime.kafka.FencedWriter;
import dev.broadsheet.runtime.kafka.TopicReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * The whole catalog at one moment.
 *
 * @param installation the one that wrote the entries; empty if that is not known
 * @param absences of the resources that are no longer in their folder, and not yet being deleted
 * @param unreadable the latest records that cannot be read. Such a resource does not run, and keeps
 *     the entry before that record if the topic still has one
 */
public record CatalogView(
    Map<UUID, PublicationEntry> publications,
    Map<UUID, SubscriptionEntry> subscriptions,
    String installation,
    Map<UUID, Absence> absences,
    Map<UUID, UnreadableEntry> unreadable) {
  public static final CatalogView EMPTY = new CatalogView(Map.of(), Map.of());

  public CatalogView {
    publications = Map.copyOf(publications);
    subscriptions = Map.copyOf(subscriptions);
    absences = Map.copyOf(absences);
    unreadable = Map.copyOf(unreadable);
  }

  public CatalogView(
      Map<UUID, PublicationEntry> publications, Map<UUID, SubscriptionEntry> subscriptions) {
    this(publications, subscriptions, "", Map.of(), Map.of());
  }

  /** Reads the topic up to an offset, and leaves the reader there. */
  public static CatalogView load(TopicReader reader, long end) {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    reader.scan(reader.start(), end, records::add);
    return EMPTY.with(records);
  }

  public CatalogView writtenBy(String writer) {
    return new CatalogView(publications, subscriptions, writer, absences, unreadable);
  }

  public CatalogView withEntries(
      Map<UUID, PublicationEntry> nextPublications,
      Map<UUID, SubscriptionEntry> nextSubscriptions) {
    return new CatalogView(nextPublications, nextSubscriptions, installation, absences, unreadable);
  }

  public CatalogView withAbsences(Map<UUID, Absence> next) {
    return new CatalogView(publications, subscriptions, installation, next, unreadable);
  }

  public CatalogView withUnreadable(Map<UUID, UnreadableEntry> next) {
    return new CatalogView(publications, subscriptions, installation, absences, next);
  }

  public Map<UUID, ? extends CatalogEntry> entries(Kind kind) {
    return kind == Kind.Publication ? publications : subscriptions;
  }

  /**
   * The unreadable records that no entry comes before, so that only their resources' UIDs are
   * known.
   */
  public Map<UUID, UnreadableEntry> unidentified() {
    Map<UUID, UnreadableEntry> all = new HashMap<>(unreadable);
    all.keySet().removeIf(uid -> publications.containsKey(uid) || subscriptions.containsKey(uid));
    return all;
  }

  /**
   * The absent resource that has just this spec, of which one under a new name is likely a
   * misspelling.
   */
  public Optional<Meta> absentWith(Kind kind, String namespace, Object spec) {
    return entries(kind).values().stream()
        .filter(
            it ->
                absences.containsKey(it.meta().uid())
                    && it.meta().namespace().equals(namespace)
                    && it.spec().equals(spec))
        .map(CatalogEntry::meta)
        .findFirst();
  }

  /** Whether it holds another installation's resources, which this one would take for deleted. */
  public boolean isForeignTo(String reader) {
    return !installation.isEmpty()
        && !installation.equals(reader)
        && !(publications.isEmpty() && subscriptions.isEmpty());
  }

  public boolean has(UUID uid) {
    return publications.containsKey(uid)
        || subscriptions.containsKey(uid)
        || unreadable.containsKey(uid);
  }

  /** Whether it has a resource, and that is not being deleted. */
  public boolean isLiving(UUID uid) {
    CatalogEntry entry =
        publications.containsKey(uid) ? publications.get(uid) : subscriptions.get(uid);
    return entry == null ? unreadable.containsKey(uid) : !entry.meta().deleting();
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

  /**
   * Whether a subscription's deletion has to wait for whatever its subscriber has written. A peer's
   * writes go by its own Publication.
   */
  public boolean isSendingLastWrites(SubscriptionEntry entry) {
    return entry.writes()
        && entry.meta().deleting()
        && !entry.meta().abandoned()
        && publicationOf(entry)
            .filter(it -> it.spec().type() == PublicationSpec.Type.PeerToPeer)
            .isEmpty();
  }

  /** The sites that are being deleted, and may still have writes to send to a publication. */
  public List<SubscriptionEntry> sitesLeaving(PublicationEntry hub) {
    return subscriptions.values().stream()
        .filter(
            it ->
                hub.spec().type() == PublicationSpec.Type.Merge
                    && hub.meta().uid().equals(it.publication())
                    && isSendingLastWrites(it))
        .toList();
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
                          Map<UUID, SnapshotOrder> copies = new HashMap<>();
                          own.keySet().forEach(uid -> copies.putAll(it.copiesFor(uid)));
                          subscribed.put(
                              it.meta().uid(),
                              new PublicationEntry(
                                  it.meta(),
                                  it.spec(),
                                  it.snapshot(),
                                  copies,
                                  Requests.NONE,
                                  null,
                                  Set.of()));
                        }));
    return new CatalogView(subscribed, own).writtenBy(site);
  }

  public void store(CatalogView earlier, FencedWriter writer) {
    store(earlier, writer::send);
  }

  /** Sends the keys and values that turn an earlier view into this one. */
  public void store(CatalogView earlier, BiConsumer<byte[], byte @Nullable []> writer) {
    CatalogRecords.write(earlier, this, writer);
  }

  /** This view after some more of the topic's records. */
  public CatalogView with(List<ConsumerRecord<byte[], byte[]>> records) {
    return CatalogRecords.read(this, records);
  }
}
