package dev.broadsheet.runtime.kafka;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * A topic's only writer. Opening it settles what the writer before it left open, and makes every
 * later commit of that one fail.
 */
public final class FencedWriter implements AutoCloseable {
  /** The most that a subscription sends in one record. */
  public static final int LARGEST_MESSAGE = 8 << 20;

  private final KafkaProducer<byte[], byte[]> producer;
  private final String topic;
  private int uncommitted;

  private FencedWriter(KafkaProducer<byte[], byte[]> producer, String topic) {
    this.producer = producer;
    this.topic = topic;
  }

  static FencedWriter open(KafkaProducer<byte[], byte[]> producer, String topic) {
    try {
      producer.initTransactions();
      return new FencedWriter(producer, topic);
    } catch (KafkaException e) {
      producer.close(Duration.ZERO);
      throw e;
    }
  }

  /** A send that fails makes the commit fail. */
  public void send(byte @Nullable [] key, byte @Nullable [] value) {
    send(topic, key, value);
  }

  /** The same to another topic, in the same transaction. */
  public void send(String other, byte @Nullable [] key, byte @Nullable [] value) {
    send(new ProducerRecord<>(other, 0, key, value));
  }

  /** Sends a record with headers. */
  public void send(byte[] value, List<Header> headers) {
    send(new ProducerRecord<>(topic, 0, (byte[]) null, value, headers));
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  public void send(ProducerRecord<byte[], byte[]> record) {
    start(record);
  }

  /** Waits until the broker has it, and throws if it does not take it. */
  public void sendNow(ProducerRecord<byte[], byte[]> record) {
    Topics.await(start(record));
  }

  private Future<RecordMetadata> start(ProducerRecord<byte[], byte[]> record) {
    if (uncommitted++ == 0) {
      producer.beginTransaction();
    }
    return producer.send(record);
  }

  /** How many records have been sent since the last commit. */
  public int uncommitted() {
    return uncommitted;
  }

  public void commit() {
    if (uncommitted > 0) {
      producer.commitTransaction();
      uncommitted = 0;
    }
  }

  public void abort() {
    if (uncommitted > 0) {
      producer.abortTransaction();
      uncommitted = 0;
    }
  }

  /** Takes a moment to abort an open transaction, which would hold up the topic's readers. */
  public void closeGently() {
    producer.close(Duration.ofSeconds(1));
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }
}
