package dev.broadsheet.capture.topic;

import dev.broadsheet.protocol.snapshot.SnapshotCodec;
import dev.broadsheet.protocol.snapshot.SnapshotMessage;
import dev.broadsheet.runtime.kafka.TopicReader;
import dev.broadsheet.runtime.kafka.Topics;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A snapshot's topic, whose last copy state says how far the copy has come. */
public final class SnapshotTopic {
  private SnapshotTopic() {}

  /** Empty if nothing has been committed. */
  public static Optional<SnapshotMessage.CopyState> copyState(Topics topics, String topic) {
    try (TopicReader reader = topics.reader(topic)) {
      return last(reader, record -> SnapshotCodec.startsCopyState(record.value()))
          .map(SnapshotMessage.CopyState.class::cast);
    }
  }

  /** The last message that starts with a wanted record. It may take several. */
  public static Optional<SnapshotMessage> last(
      TopicReader reader, Predicate<ConsumerRecord<byte[], byte[]>> wanted) {
    return reader
        .last(wanted)
        .flatMap(
            first -> {
              SnapshotCodec codec = new SnapshotCodec();
              List<SnapshotMessage> found = new ArrayList<>();
              codec.decode(first.value()).ifPresent(found::add);
              for (long from = first.offset() + 1; found.isEmpty() && from < reader.end(); from++) {
                reader.scan(
                    from, from + 1, record -> codec.decode(record.value()).ifPresent(found::add));
              }
              return found.stream().findFirst();
            });
  }
}
