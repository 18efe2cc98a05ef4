package dev.broadsheet.apply.snapshot;

import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.runtime.catalog.Catalog;
import dev.broadsheet.runtime.catalog.PublicationEntry;
import dev.broadsheet.runtime.catalog.SnapshotOrder;
import dev.broadsheet.runtime.kafka.TopicReader;
import dev.broadsheet.runtime.kafka.Topics;
import dev.broadsheet.runtime.snapshot.SnapshotCodec;
import dev.broadsheet.runtime.snapshot.SnapshotMessage;
import dev.broadsheet.runtime.work.ByteBudget;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Reads one snapshot, for as long as it stands. For one thread at a time. */
public final class SnapshotFeed implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(500);

  private final TopicReader reader;
  private final Supplier<Optional<SnapshotOrder>> standing;
  private final SnapshotOrder order;
  private SnapshotCodec codec = new SnapshotCodec();
  private long emptyPolls;
  private long mostEmptyPolls;
  private Runnable silent = () -> {};

  /**
   * How a snapshot starts.
   *
   * @param id tells it from one that was taken again for the same order
   * @param position of the tables that were copied first
   * @param offset of what follows
   */
  public record Opening(
      String id, List<TableDefinition> articles, Position position, long offset) {}

  /** Where a subscription's snapshots come from. */
  public record Source(Topics topics, Catalog catalog, PublicationEntry publication) {
    /** The publication's as it is by now. */
    public long generation() {
      return current().orElse(publication).meta().generation();
    }

    public String commands() {
      return topics.commands(publication);
    }

    /**
     * Waits until a snapshot has been ordered.
     *
     * @param own null for the shared one
     * @param waiting is run meanwhile, and may throw
     */
    public SnapshotFeed open(@Nullable SnapshotOrder own, Runnable waiting)
        throws InterruptedException {
      Supplier<Optional<SnapshotOrder>> standing =
          () ->
              current()
                  .flatMap(
                      it ->
                          own == null
                              ? Optional.ofNullable(it.snapshot())
                              : it.copies().values().stream()
                                  .filter(order -> order.id().equals(own.id()))
                                  .findFirst());
      Optional<SnapshotOrder> order = standing.get();
      for (; order.isEmpty(); order = standing.get()) {
        waiting.run();
        Thread.sleep(100);
      }
      return new SnapshotFeed(
          topics.reader(topics.snapshot(publication, order.get())), standing, order.get());
    }

    private Optional<PublicationEntry> current() {
      return Optional.ofNullable(catalog.view().publications().get(publication.meta().uid()));
    }
  }

  private SnapshotFeed(
      TopicReader reader, Supplier<Optional<SnapshotOrder>> standing, SnapshotOrder order) {
    this.reader = reader;
    this.standing = standing;
    this.order = order;
  }

  public SnapshotOrder order() {
    return order;
  }

  public Opening opening(Runnable waiting) {
    List<TableDefinition> articles = List.of();
    seek(0);
    while (true) {
      List<ConsumerRecord<byte[], byte[]>> records = poll();
      for (ConsumerRecord<byte[], byte[]> record : records) {
        SnapshotMessage message = codec.decode(record.value()).orElse(null);
        if (message instanceof SnapshotMessage.Definitions first) {
          articles = first.articles();
        } else if (message instanceof SnapshotMessage.Standing first) {
          return new Opening(
              order.id() + "/" + record.timestamp(),
              articles,
              first.latest().position(),
              record.offset() + 1);
        }
      }
      if (records.isEmpty()) {
        waiting.run();
      }
    }
  }

  public void seek(long offset) {
    reader.seek(offset);
    codec = new SnapshotCodec();
  }

  public List<ConsumerRecord<byte[], byte[]>> poll() {
    if (!standing.get().equals(Optional.of(order))) {
      throw Fault.retry(
              "SnapshotWithdrawn",
              "The snapshot was deleted while it was being read.",
              "A new one will be taken.")
          .exception();
    }
    List<ConsumerRecord<byte[], byte[]>> records = reader.poll(POLL);
    emptyPolls = records.isEmpty() ? emptyPolls + 1 : 0;
    if (emptyPolls > mostEmptyPolls) {
      silent.run();
    }
    return records;
  }

  /**
   * Takes each record that is polled, and gives a message if that completes one.
   *
   * @param copies how many times its size the lease must hold before it is decoded
   */
  public @Nullable SnapshotMessage decode(
      ConsumerRecord<byte[], byte[]> record, ByteBudget.Lease lease, long copies) {
    lease.await(copies * SnapshotCodec.messageBytes(record.value()));
    return codec.decode(record.value()).orElse(null);
  }

  /** Whether a message is a snapshot's last. */
  public static boolean isEnd(@Nullable SnapshotMessage message) {
    return message instanceof SnapshotMessage.Standing standing && standing.complete();
  }

  /** Sets what a poll runs once nothing has come for some time. It may throw. */
  public void onSilence(Duration time, Runnable action) {
    mostEmptyPolls = time.dividedBy(POLL);
    silent = action;
  }

  @Override
  public void close() {
    reader.close();
  }
}
