package dev.broadsheet.capture.diff;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.broadsheet.capture.topic.SnapshotTopic;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.fault.FormatFaults;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.protocol.snapshot.SnapshotCodec;
import dev.broadsheet.protocol.snapshot.SnapshotMessage;
import dev.broadsheet.runtime.kafka.FencedWriter;
import dev.broadsheet.runtime.kafka.TopicReader;
import dev.broadsheet.runtime.kafka.Topics;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The topic that has a publication's rows as subscribers were last told that they are. */
final class BaselineTopic {
  private static final int CHUNK_BYTES = 400 << 10;
  private static final int RECORDS_PER_COMMIT = 16;

  private final Topics topics;
  private final String topic;

  BaselineTopic(Topics topics, String topic) {
    this.topics = topics;
    this.topic = topic;
  }

  FencedWriter openWriter() {
    return topics.fencedWriter(topic);
  }

  long end() {
    return topics.end(topic);
  }

  /** Later ones are from attempts whose differences the log topic never got. */
  SnapshotMessage.Baseline at(Position position) {
    try (TopicReader reader = topics.reader(topic)) {
      byte[] key = key(position);
      return SnapshotTopic.last(reader, record -> Arrays.equals(record.key(), key))
          .map(SnapshotMessage.Baseline.class::cast)
          .orElseThrow(BaselineTopic::lost);
    }
  }

  void read(SnapshotMessage.BaselineTable table, Consumer<Row> rows) {
    if (table.rows() == 0) {
      return;
    }
    SnapshotCodec codec = new SnapshotCodec();
    long[] count = {0};
    try (TopicReader reader = topics.reader(topic)) {
      if (reader.start() > table.from()) {
        throw lost();
      }
      reader.scan(
          table.from(),
          table.to(),
          record -> {
            if (codec.decode(record.value()).orElse(null) instanceof SnapshotMessage.Rows some) {
              some.rows().forEach(rows);
              count[0] += some.rowCount();
            }
          });
    }
    if (count[0] != table.rows()) {
      throw FormatFaults.damaged(
          "the baseline of "
              + table.layout().name()
              + " has "
              + count[0]
              + " of "
              + table.rows()
              + " rows");
    }
  }

  /** Stores as many rows as a table has, and returns it with their offsets. */
  SnapshotMessage.BaselineTable write(
      FencedWriter writer, SnapshotMessage.BaselineTable table, Supplier<Row> rows) {
    long from = end();
    List<Row> chunk = new ArrayList<>();
    long bytes = 0;
    for (long left = table.rows(); left > 0; left--) {
      Row row = rows.get();
      chunk.add(row);
      bytes += row.weight() + 8L * row.size();
      if (bytes >= CHUNK_BYTES || left == 1) {
        SnapshotCodec.encode(new SnapshotMessage.Rows(table.layout(), chunk))
            .forEach(record -> writer.send(null, record));
        chunk.clear();
        bytes = 0;
        if (writer.uncommitted() >= RECORDS_PER_COMMIT) {
          writer.commit();
        }
      }
    }
    writer.commit();
    return new SnapshotMessage.BaselineTable(
        table.definition(), from, end(), table.rows(), table.checksum());
  }

  /** Only its first record has a key. */
  void write(FencedWriter writer, SnapshotMessage.Baseline baseline) {
    List<byte[]> records = SnapshotCodec.encode(baseline);
    for (int i = 0; i < records.size(); i++) {
      writer.send(i == 0 ? key(baseline.position()) : null, records.get(i));
    }
    writer.commit();
  }

  /** The first offset that a baseline needs. */
  static long start(SnapshotMessage.Baseline baseline) {
    return baseline.tables().stream()
        .mapToLong(SnapshotMessage.BaselineTable::from)
        .min()
        .orElse(0);
  }

  private static byte[] key(Position position) {
    return position.text().getBytes(US_ASCII);
  }

  private static ReplicationException lost() {
    return Reason.LogGap.fault(
            "Kafka no longer holds the baseline that the publisher is compared with, so changes would be missing.",
            Remedies.START_AGAIN)
        .exception();
  }
}
