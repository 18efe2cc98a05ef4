package dev.broadsheet.runtime.progress;

import dev.broadsheet.protocol.json.Json;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.protocol.progress.AgentRun;
import dev.broadsheet.protocol.progress.Notification;
import dev.broadsheet.protocol.progress.OperationRecord;
import dev.broadsheet.protocol.progress.Report;
import dev.broadsheet.runtime.kafka.Topics;
import jakarta.inject.Singleton;
import java.util.UUID;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Emitter;
import org.eclipse.microprofile.reactive.messaging.OnOverflow;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Sends reports. While Kafka is away they are dropped: a later one says the same, but history is
 * lost.
 */
@Singleton
public final class ProgressChannel {
  private static final Logger LOG = Logger.getLogger(ProgressChannel.class);

  /** A report without progress has its own key, or compaction would take the last known place. */
  private static final String PLACELESS = "/placeless";

  private final Emitter<ProducerRecord<String, byte @Nullable []>> emitter;
  private final String topic;

  ProgressChannel(
      @Channel("progress-out") @OnOverflow(value = OnOverflow.Strategy.BUFFER, bufferSize = 1024)
          Emitter<ProducerRecord<String, byte @Nullable []>> emitter,
      Topics topics) {
    this.topic = topics.progress();
    this.emitter = emitter;
  }

  public void send(Report report) {
    send(
        Report.key(report.agent(), report.uid()) + (report.progress() == null ? PLACELESS : ""),
        Json.write(report));
  }

  public void send(Notification notification) {
    send(notification.key(), Json.write(notification));
  }

  public void send(AgentRun run) {
    send(run.key(), Json.write(run));
  }

  public void forget(AgentRun run) {
    send(run.key(), null);
  }

  /** Adds an operation to its resource's history, and to the log. */
  public void record(OperationRecord operation) {
    boolean loses =
        operation.type() == OperationRecord.Type.Absence
            || operation.type() == OperationRecord.Type.Deletion;
    String name =
        (operation.namespace().equals("default") ? "" : operation.namespace() + "/")
            + operation.name();
    LOG.log(
        loses ? Logger.Level.WARN : Logger.Level.INFO,
        (operation.kind() + " " + name + ": " + operation.sentence()).replaceAll("\\p{Cc}", " "));
    send(operation);
  }

  /** Nothing later repeats an operation, so it may wait in the buffer behind a burst of others. */
  public void send(OperationRecord operation) {
    buffer(operation.key(), Json.write(operation));
  }

  public void forget(OperationRecord operation) {
    send(operation.key(), null);
  }

  private void send(String key, byte @Nullable [] value) {
    if (emitter.hasRequests()) {
      buffer(key, value);
    }
  }

  private synchronized void buffer(String key, byte @Nullable [] value) {
    try {
      emitter.send(new ProducerRecord<>(topic, key, value));
    } catch (IllegalStateException full) {
      // That can be so even while the emitter says that it has requests.
      LOG.debugf(full, "%s was dropped", key);
    }
  }

  /** Lets Kafka drop the reports of a resource that is gone. */
  public void forget(UUID uid) {
    Notification.PREFIXES.values().forEach(prefix -> send(prefix + uid, null));
    for (Agent agent : Agent.values()) {
      send(Report.key(agent, uid), null);
      send(Report.key(agent, uid) + PLACELESS, null);
    }
  }
}
