package dev.broadsheet.apply.sink.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.engine.subscriber.Bookmark;
import dev.broadsheet.engine.subscriber.Outlet;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.json.Json;
import dev.broadsheet.resources.Messages;
import dev.broadsheet.runtime.kafka.FencedWriter;
import dev.broadsheet.runtime.kafka.TopicReader;
import dev.broadsheet.runtime.kafka.Topics;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.jspecify.annotations.Nullable;

/**
 * Sends to a user's topic, or to those that start with its name. The subscription's place is in a
 * topic of its own, which the same transactions write.
 */
public final class TopicOutlet implements Outlet {
  private static final String BOOKMARK = "bookmark";

  /** A message above this is waited for, so that the row can be named if it is refused. */
  private static final int LARGE = 64 << 10;

  private final Topics topics;
  private final Meta subscription;
  private final String topic;
  private final boolean isPrefix;
  private final Map<String, Integer> partitions = new HashMap<>();
  private final Map<String, String> uncommitted = new HashMap<>();
  private final Map<String, String> records = new HashMap<>();
  private @Nullable FencedWriter writer;

  /** The stored form of a bookmark. */
  @RegisterForReflection(registerFullHierarchy = true)
  public record Place(Bookmark bookmark) {}

  public TopicOutlet(Topics topics, Meta subscription, Messages messages) {
    this.topics = topics;
    this.subscription = subscription;
    this.topic = requireNonNull(messages.topic());
    this.isPrefix = messages.format() == Messages.Format.Debezium;
  }

  @Override
  public List<Finding> check() {
    return !topics.isOwn(isPrefix ? topic + ".transaction" : topic)
        ? List.of()
        : List.of(
            Finding.error(
                Reason.InvalidSpec,
                "The topic " + topic + " is among those that Broadsheet keeps for itself.",
                "Give spec.messages.topic a name that starts otherwise, such as changes."
                    + subscription.name()
                    + "."));
  }

  @Override
  public Optional<Bookmark> claim(UUID publication) {
    Finding.enforce(check());
    if (!isPrefix) {
      create(topic);
    }
    writer = topics.messageWriter(subscription);
    try (TopicReader reader = topics.reader(topics.position(subscription))) {
      reader.scan(
          reader.start(),
          reader.end(),
          it -> records.put(new String(it.key(), UTF_8), new String(it.value(), UTF_8)));
    }
    return Optional.ofNullable(records.remove(BOOKMARK))
        .map(it -> Json.read(it.getBytes(UTF_8), Place.class).bookmark());
  }

  @Override
  public void send(byte[] key, byte[] message) {
    send(new ProducerRecord<>(topic, 0, key, message));
  }

  /** Creates its topic if need be. */
  public void send(ProducerRecord<byte[], byte[]> record) {
    create(record.topic());
    int bytes =
        (record.key() == null ? 0 : record.key().length)
            + (record.value() == null ? 0 : record.value().length);
    if (bytes < LARGE) {
      claimed().send(record);
      return;
    }
    try {
      claimed().sendNow(record);
    } catch (RecordTooLargeException e) {
      String cause =
          "Its message of " + bytes + " bytes is too large for the topic " + record.topic() + ".";
      throw Reason.MessageTooLarge.fault(
              cause,
              cause,
              "Raise the topic's max.message.bytes; up to "
                  + (FencedWriter.LARGEST_MESSAGE >> 20)
                  + " MiB are sent.")
          .exception(e);
    }
  }

  @Override
  public Map<String, String> records() {
    Map<String, String> all = new HashMap<>(records);
    all.putAll(uncommitted);
    return all;
  }

  @Override
  public void record(String name, String value) {
    claimed().send(name.getBytes(UTF_8), value.getBytes(UTF_8));
    uncommitted.put(name, value);
  }

  @Override
  public void commit(Bookmark bookmark) {
    claimed().send(BOOKMARK.getBytes(UTF_8), Json.write(new Place(bookmark)));
    claimed().commit();
    records.putAll(uncommitted);
    uncommitted.clear();
  }

  @Override
  public void rollback() {
    uncommitted.clear();
    claimed().abort();
  }

  @Override
  public void remove() {
    topics.deletePosition(subscription);
  }

  @Override
  public void close() {
    if (writer != null) {
      writer.closeGently();
    }
  }

  /** Creates the topic if need be, and counts its partitions. */
  int create(String target) {
    return partitions.computeIfAbsent(target, topics::createForMessages);
  }

  private FencedWriter claimed() {
    return requireNonNull(writer, "the subscription has not been claimed");
  }
}
