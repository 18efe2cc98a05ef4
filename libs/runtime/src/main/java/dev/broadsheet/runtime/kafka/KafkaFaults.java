package dev.broadsheet.runtime.kafka;

import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.InvalidReplicationFactorException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** Says, for each kind of Kafka error, whether to retry or stop and what to do. */
public final class KafkaFaults {
  static final String TOPIC_NEEDS =
      "Kafka must allow compaction, unlimited retention and the number of copies in BROADSHEET_REPLICATION_FACTOR.";

  private KafkaFaults() {}

  public static Fault of(KafkaException error) {
    Throwable cause = deepest(error);
    String said = said(error);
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
    if (cause instanceof InvalidRecordException) {
      return Reason.KafkaRefused.fault(
          said,
          "A compacted topic takes no message without a key, such as a truncation. Give it cleanup.policy=delete.");
    }
    if (isPolicy(cause) || cause instanceof UnsupportedVersionException) {
      return Reason.KafkaRefused.fault(
          said, TOPIC_NEEDS + " broadsheet check --kafka tries all that is needed.");
    }
    if (cause instanceof InvalidReplicationFactorException) {
      return Reason.KafkaUnavailable.fault(
          said, "Start the missing brokers, or lower BROADSHEET_REPLICATION_FACTOR.");
    }
    return Reason.KafkaUnavailable.fault(said, "Check the brokers; it will be tried again.");
  }

  /** Whether the brokers object to what a request asks for, such as a topic's setting. */
  static boolean isPolicy(Throwable error) {
    // Errors of logins and rights are among the subclasses of the last.
    return error instanceof PolicyViolationException
        || error instanceof InvalidRequestException
        || error.getClass() == InvalidConfigurationException.class;
  }

  static String said(KafkaException error) {
    return "Kafka said: " + String.valueOf(deepest(error).getMessage()).replaceFirst("\\.?$", ".");
  }

  private static Throwable deepest(KafkaException error) {
    return error.getCause() instanceof KafkaException deeper ? deepest(deeper) : error;
  }
}
