package dev.broadsheet.runtime.kafka;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.engine.connection.Pause;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.catalog.SnapshotOrder;
import dev.broadsheet.runtime.Settings;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Names, creates, opens and trims one installation's topics. */
@Singleton
public final class Topics {
  /** Work is shared out as the partitions of an empty topic; this many instances can have some. */
  public static final int SHARES = 16;

  private final KafkaClients clients;
  private final Settings settings;
  private final Admin admin;
  private final TopicSettings topicSettings;
  private final Deletions deletions;

  Topics(KafkaClients clients, Settings settings) {
    this.clients = clients;
    this.settings = settings;
    this.admin = clients.admin();
    this.topicSettings = new TopicSettings(admin, settings.replicationFactor());
    this.deletions = new Deletions(admin);
  }

  /** What the names of the topics and the group that a site has for itself start with. */
  static String prefix(String installation, Optional<String> site) {
    return installation + site.map(it -> ".site." + it).orElse("");
  }

  public String catalog() {
    return catalog(settings.site());
  }

  public String catalog(Optional<String> site) {
    return prefix(settings.topicPrefix(), site) + ".catalog";
  }

  public String progress() {
    return progress(settings.site());
  }

  public String progress(Optional<String> site) {
    return prefix(settings.topicPrefix(), site) + ".progress";
  }

  /** Where a subscription that sends to a topic keeps its place. */
  public String position(Meta subscription) {
    return settings.topicPrefix() + ".position." + subscription.name() + "." + subscription.uid();
  }

  /**
   * Whether a name is reserved by this installation, or by another that can be seen on its brokers.
   */
  public boolean isOwn(String topic) {
    Set<String> names = await(admin.listTopics().names());
    Stream<String> others =
        names.stream()
            .map(it -> it.substring(0, it.lastIndexOf('.') + 1))
            .filter(
                it ->
                    Stream.of("ownership", "catalog", "progress")
                        .allMatch(kind -> names.contains(it + kind)));
    return Stream.concat(Stream.of(settings.topicPrefix() + "."), others)
        .anyMatch(topic::startsWith);
  }

  public String ownership() {
    return prefix(settings.topicPrefix(), settings.site()) + ".ownership";
  }

  public String log(PublicationEntry publication) {
    return data("log", publication);
  }

  public String commands(PublicationEntry publication) {
    return data("commands", publication);
  }

  public String snapshot(PublicationEntry publication, SnapshotOrder order) {
    return data("snapshot", publication) + "." + order.id();
  }

  /**
   * Only a publication that is captured by difference has one. It comes under the snapshots' ACLs.
   */
  public Optional<String> baseline(PublicationEntry publication) {
    return Optional.of(data("snapshot", publication) + ".baseline")
        .filter(unused -> publication.keepsBaseline());
  }

  /** Creates the topics that belong to no publication, unless they exist. */
  public void createShared() {
    create(catalog(), 1, TopicKind.LATEST_BY_KEY);
    create(progress(), 1, TopicKind.LATEST_BY_KEY);
    create(ownership(), SHARES, TopicKind.EMPTY);
  }

  public void createSite(String name) {
    Optional<String> site = Optional.of(name);
    create(progress(site), 1, TopicKind.SITE_REPORTS);
    create(prefix(settings.topicPrefix(), site) + ".ownership", SHARES, TopicKind.EMPTY);
    create(catalog(site), 1, TopicKind.LATEST_BY_KEY);
    awaitCreated(catalog(site));
  }

  /** A user's topic that is missing gets the broker's defaults. Returns its partitions' count. */
  public int createForMessages(String target) {
    try {
      return requireExists(target).partitions().size();
    } catch (UnknownTopicOrPartitionException e) {
      create(target, 1, TopicKind.MESSAGES);
      awaitCreated(target);
      return 1;
    }
  }

  /** Opens a subscription's position topic for its only writer. */
  public FencedWriter messageWriter(Meta subscription) {
    create(position(subscription), 1, TopicKind.LATEST_BY_KEY);
    awaitCreated(position(subscription));
    return FencedWriter.open(clients.forMessages(position(subscription)), position(subscription));
  }

  /** Settles what its last writer left open, too. */
  public void deletePosition(Meta subscription) {
    try {
      fencedWriter(position(subscription)).close();
      await(admin.deleteTopics(List.of(position(subscription))).all());
    } catch (UnknownTopicOrPartitionException e) {
      // It never started.
    }
  }

  public void createData(String topic) {
    create(topic, 1, TopicKind.DATA);
  }

  /** Deletes a publication's topics, other than some. */
  public void deleteExcept(PublicationEntry publication, Set<String> kept) {
    List<String> doomed =
        await(admin.listTopics().names()).stream()
            .filter(
                topic ->
                    Stream.of("log", "commands", "snapshot")
                            .anyMatch(kind -> topic.startsWith(data(kind, publication)))
                        && !kept.contains(topic))
            .toList();
    deletions.delete(doomed);
  }

  /** The name that a publication's topics have for it, if it has any. */
  public Optional<String> publicationName(UUID uid) {
    String start = settings.topicPrefix() + ".log.";
    String end = "." + uid;
    return await(admin.listTopics().names()).stream()
        .filter(it -> it.startsWith(start) && it.substring(start.length()).endsWith(end))
        .map(it -> it.substring(start.length(), it.length() - end.length()))
        .findFirst();
  }

  /** Deletes the topics of a publication of which only the UID is known. */
  public void deletePublication(UUID uid) {
    deletions.delete(
        own(await(admin.listTopics().names()), "log", "commands", "snapshot")
            .filter(it -> it.contains("." + uid))
            .toList());
  }

  /**
   * Sees to it that no topic of this installation rests on one broker. Returns a notice for that if
   * it cannot, for other settings that could lose records, and for topics that Kafka would not
   * delete.
   */
  public List<String> audit() {
    Set<String> names = await(admin.listTopics().names());
    return Stream.of(
            topicSettings.requireCopies(
                own(
                        names,
                        "catalog",
                        "progress",
                        "ownership",
                        "site",
                        "position",
                        "log",
                        "commands",
                        "snapshot")
                    .toList()),
            topicSettings.verify(
                own(names, "log", "commands", "snapshot").toList(), TopicKind.DATA),
            topicSettings.verify(
                own(names, "catalog", "progress", "position").toList(), TopicKind.LATEST_BY_KEY),
            deletions.notices(names))
        .flatMap(List::stream)
        .toList();
  }

  /** Names the first of some topics, and counts the rest. */
  static String some(Set<String> topics) {
    return topics.iterator().next()
        + (topics.size() > 1 ? " and " + (topics.size() - 1) + " more topics" : "");
  }

  private Stream<String> own(Set<String> names, String... kinds) {
    return names.stream()
        .filter(
            topic ->
                Stream.of(kinds)
                    .anyMatch(
                        kind ->
                            (topic + ".").startsWith(settings.topicPrefix() + "." + kind + ".")));
  }

  public TopicReader reader(String topic) {
    requireExists(topic);
    return new TopicReader(() -> clients.reader(Duration.ofSeconds(1)), false, this, topic);
  }

  /**
   * A reader that costs next to nothing while it waits at the end, and a new connection to seek.
   */
  public TopicReader follower(String topic) {
    requireExists(topic);
    return new TopicReader(() -> clients.reader(Duration.ofSeconds(15)), true, this, topic);
  }

  /** Opens a topic for its only writer, and fences the one before. */
  public FencedWriter fencedWriter(String topic) {
    requireExists(topic);
    return FencedWriter.open(clients.transactional(topic), topic);
  }

  public OrderedWriter orderedWriter(String topic) {
    requireExists(topic);
    return new OrderedWriter(clients.idempotent(), topic);
  }

  public long start(String topic) {
    return offset(topic, OffsetSpec.earliest());
  }

  /** The offset after the last record, committed or not. */
  public long end(String topic) {
    return offset(topic, OffsetSpec.latest());
  }

  /** The first record written at or after a time, if any was. */
  public OptionalLong firstSince(String topic, Instant time) {
    long offset = offset(topic, OffsetSpec.forTimestamp(time.toEpochMilli()));
    return offset < 0 ? OptionalLong.empty() : OptionalLong.of(offset);
  }

  /** When the first record at or after an offset was written, if there is one. */
  public Optional<Instant> writtenAt(String topic, long offset) {
    try (TopicReader reader = reader(topic)) {
      long from = Math.max(offset, reader.start());
      List<Instant> times = new ArrayList<>();
      reader.scan(
          from,
          Math.min(from + 1, reader.end()),
          record -> times.add(Instant.ofEpochMilli(record.timestamp())));
      return times.stream().findFirst();
    }
  }

  /** Returns a notice if Kafka refuses. */
  public Optional<String> trimBefore(String topic, long offset) {
    return deletions.trim(topic, offset);
  }

  private long offset(String topic, OffsetSpec spec) {
    requireExists(topic);
    TopicPartition partition = new TopicPartition(topic, 0);
    return await(admin.listOffsets(Map.of(partition, spec)).partitionResult(partition)).offset();
  }

  /** Other calls would wait for a missing topic to appear, or have the broker create it. */
  private TopicDescription requireExists(String topic) {
    return requireNonNull(await(admin.describeTopics(List.of(topic)).allTopicNames()).get(topic));
  }

  /** Brokers learn of a new topic a moment after its creation. */
  private void awaitCreated(String topic) {
    for (int tries = 0;
        tries < 100 && !await(admin.listTopics().names()).contains(topic);
        tries++) {
      Pause.of(Duration.ofMillis(50));
    }
  }

  /** The kind comes first, since an ACL can match only the start of a name. */
  private String data(String kind, PublicationEntry publication) {
    return settings.topicPrefix()
        + "."
        + kind
        + "."
        + publication.meta().name()
        + "."
        + publication.meta().uid();
  }

  private void create(String name, int partitions, TopicKind kind) {
    try {
      topicSettings.create(name, partitions, kind);
    } catch (TopicExistsException e) {
      // Another instance, or an earlier run, was first.
    }
  }

  static <T extends @Nullable Object> T await(Future<T> future) {
    try {
      return future.get();
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e);
    }
  }

  @PreDestroy
  void close() {
    admin.close(Duration.ZERO);
  }
}
