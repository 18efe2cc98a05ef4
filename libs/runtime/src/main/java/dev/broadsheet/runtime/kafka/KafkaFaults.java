package dev.broadsheet.runtime.kafka;

import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Says, for each kind of Kafka error, whether to retry or stop and what to do. */
public final class KafkaFaults {
  private KafkaFaults() {}

  public static Fault of(KafkaException error) {
    Throwable cause = error;
    while (cause.getCause() instanceof KafkaException deeper) {
      cause = deeper;
    }
    String said = "Kafka said: " + String.valueOf(cause.getMessage()).replaceFirst("\\.?$", ".");
    if (cause instanceof ProducerFencedException
        || cause instanceof InvalidProducerEpochException) {
      return Reason.Fenced.fault(
          "Another instance has taken this stream over.", "Only the owner goes on.");
    }
    if (cause instanceof OffsetOutOfRangeException missing) {
      return Reason.RecordsMissing.fault(
          "Kafka no longer holds records that have not been read: "
              + missing.offsetOutOfRangePartitions()
              + ".",
          Remedies.START_AGAIN);
    }
    if (cause instanceof UnknownTopicOrPartitionException) {
      return Reason.TopicNotFound.fault(
          "One of the publication's Kafka topics does not exist.",
          "It will be tried again, which does not help if it was deleted. In that case: "
              + Remedies.START_AGAIN);
    }
    if (cause instanceof AuthenticationException || cause instanceof AuthorizationException) {
      return Reason.KafkaDenied.fault(said, "Check the service's Kafka credentials and ACLs.");
    }
    if (cause instanceof RecordTooLargeException) {
      return Reason.KafkaLimit.fault(
          said, "Raise the broker's message.max.bytes to its default of 1 MB.");
    }
    return Reason.KafkaUnavailable.fault(said, "Check the brokers; it will be tried again.");
  }
}
