package dev.broadsheet.runtime.kafka;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/** Appends records in order, and stops for good at the first that fails, so none is skipped. */
public final class OrderedWriter implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  private final KafkaProducer<byte[], byte[]> producer;
  private final String topic;
  private Future<?> last = CompletableFuture.completedFuture(true);
  private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();

  OrderedWriter(KafkaProducer<byte[], byte[]> producer, String topic) {
    this.producer = producer;
    this.topic = topic;
  }

  public void send(byte[] key, byte[] value) {
    rethrow();
    last =
        producer.send(
            new ProducerRecord<>(topic, 0, key, value),
            (stored, error) -> {
              if (error != null && failure.compareAndSet(null, error)) {
                // From a callback, this drops whatever is queued behind the failed record.
                producer.close(Duration.ZERO);
              }
            });
  }

  /** Returns once Kafka has stored everything sent. After a failure the writer must be closed. */
  public void flush() {
    try {
      last.get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    } catch (ExecutionException e) {
      failure.compareAndSet(null, e.getCause() instanceof KafkaException cause ? cause : e);
    } catch (TimeoutException e) {
      failure.compareAndSet(
          null,
          new KafkaException(topic + " took no record for " + TIMEOUT.toSeconds() + " seconds"));
    }
    rethrow();
  }

  private void rethrow() {
    Exception error = failure.get();
    if (error != null) {
      throw new KafkaException(error);
    }
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }
}
