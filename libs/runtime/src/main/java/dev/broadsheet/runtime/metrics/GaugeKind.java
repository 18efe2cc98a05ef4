package dev.broadsheet.runtime.metrics;

import java.util.Locale;

/** Every gauge. Its metric is named after it: {@code broadsheet_service_ready}. */
public enum GaugeKind {
  SERVICE_READY("1 once the service has read its resources and the catalog"),
  PUBLICATION_STATUS("1, with the publication's phase and reason as labels"),
  SUBSCRIPTION_STATUS("1, with the subscription's phase and reason as labels"),
  SUBSCRIPTION_LATENCY_SECONDS("From a commit on the publisher to its commit on the subscriber"),
  PUBLISHER_TO_DISTRIBUTOR_SECONDS("From a commit on the publisher until its commands are stored"),
  DISTRIBUTOR_TO_SUBSCRIBER_SECONDS("From storing a command to its commit on the subscriber"),
  UNDISTRIBUTED_COMMANDS("Commands that are stored and not yet applied"),
  SUBSCRIPTION_TABLES("The subscription's tables in each state"),
  SUBSCRIPTION_DIFFERING_TABLES("Tables whose last validation found rows that differ"),
  TABLE_CHANGES_PER_SECOND("Changes to each of a subscription's ten busiest tables"),
  VALIDATION_DIFFERING_ROWS("Rows that the last validation found missing, extra or different"),
  SUBSCRIPTION_EXPIRES_IN_SECONDS("Until a subscription that has long been behind expires"),
  RETENTION_LEFT_SECONDS("Until the publisher may purge changes that Kafka lacks"),
  PUBLISHER_LOG_HELD_BYTES("Log that the publisher keeps for capture"),
  PUBLISHER_LOG_HEADROOM_BYTES("How much more log the publisher will keep for capture"),
  SNAPSHOT_TABLES("Tables and partitions in the snapshot"),
  SNAPSHOT_LOADED_TABLES("Those of them that the subscriber has whole"),
  SNAPSHOT_LOADED_ROWS("Rows of the snapshot that the subscriber has");

  private final String help;

  GaugeKind(String help) {
    this.help = help;
  }

  public String metric() {
    return "broadsheet_" + name().toLowerCase(Locale.ROOT);
  }

  String help() {
    return help;
  }
}
