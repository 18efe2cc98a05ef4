package dev.broadsheet.apply.sync;

import dev.broadsheet.apply.object.SubscriberObjects;
import dev.broadsheet.apply.schema.Refusals;
import dev.broadsheet.apply.snapshot.PublicationTopics;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.object.SchemaObject;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.frame.Frame;
import dev.broadsheet.protocol.frame.FrameDecoder;
import dev.broadsheet.runtime.kafka.StoredFrames;
import dev.broadsheet.runtime.kafka.TopicReader;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Reads the commands that follow a frame, for the definitions or the objects that capture sent
 * next.
 */
final class ReadAhead implements ChangeSink {
  /** How long after a frame was stored it waits for a capture that may never look. */
  private static final Duration PATIENCE = Duration.ofSeconds(15);

  /** One that has just started reads every definition first. */
  private static final Duration EXPECTING = Duration.ofMinutes(2);

  private static final Duration GIVE_UP = Duration.ofHours(1);

  private final PublicationTopics source;
  private final Clock clock;
  private final FrameDecoder decoder = new FrameDecoder();
  private final Map<TableName, TableDefinition> definitions = new LinkedHashMap<>();
  private @Nullable SubscriberObjects objects;
  private boolean done;
  private boolean looked;
  private boolean all;

  ReadAhead(PublicationTopics source, Clock clock) {
    this.source = source;
    this.clock = clock;
  }

  /** Passes on the next series of objects, if one comes soon. */
  void objects(long offset, SubscriberObjects target) {
    objects = target;
    from(offset, false);
  }

  /** Definitions come in frames that have no commands, so no others are expanded. */
  Refusals.Ahead from(long offset, boolean expected) {
    Instant deadline = clock.instant().plus(expected ? EXPECTING : PATIENCE);
    long reached = offset;
    try (TopicReader reader = source.topics().reader(source.commands())) {
      reader.seek(offset);
      while (!done && (clock.instant().isBefore(deadline) || reader.position() < reader.end())) {
        for (ConsumerRecord<byte[], byte[]> record : reader.poll(Duration.ofMillis(200))) {
          Frame frame = StoredFrames.parse(record);
          if (!done && frame.header().fragment() == null && frame.header().commands() == 0) {
            decoder.decode(frame, this);
            reached = record.offset();
          }
          Instant stored = Instant.ofEpochMilli(record.timestamp());
          if (!expected && (record.offset() == offset || frame.header().fragment() != null)) {
            deadline = stored.plus(PATIENCE);
          }
          done |= !expected && stored.isAfter(deadline.plus(GIVE_UP));
        }
      }
    }
    return new Refusals.Ahead(List.copyOf(definitions.values()), looked, all, reached);
  }

  @Override
  public void define(TableDefinition table, boolean reached) {
    if (!done) {
      definitions.put(table.name(), table);
    }
  }

  @Override
  public void definitionsRead(boolean whole) {
    if (!done && objects == null) {
      looked = true;
      all = whole;
      done = true;
    }
  }

  @Override
  public void define(SchemaObject object) {
    if (objects != null) {
      objects.define(object);
    }
  }

  @Override
  public void objects(List<UUID> order) {
    if (objects != null) {
      objects.order(order);
      done = true;
    }
  }

  @Override
  public void begin(Transaction transaction) {}

  @Override
  public void change(Change change) {}

  @Override
  public void commit() {}
}
