package dev.broadsheet.model.fault;

/** The errors for stored data that cannot be read. */
public final class FormatFaults {
  private FormatFaults() {}

  /** For a format version that this build does not know. */
  public static ReplicationException newer(String what, int version) {
    return Reason.UnknownFormat.fault(
            what + " has format version " + version + ", which this release cannot read.",
            "Run the release of Broadsheet that wrote it, or a later one.")
        .exception();
  }

  /** For a record that cannot be what Broadsheet wrote. */
  public static ReplicationException damaged(String why) {
    return Reason.DamagedRecord.fault(
            "A Kafka record is damaged: " + why + ".",
            "Make sure that only Broadsheet writes to its topics. " + Remedies.START_AGAIN)
        .exception();
  }
}
