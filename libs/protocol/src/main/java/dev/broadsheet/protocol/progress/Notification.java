package dev.broadsheet.protocol.progress;

import java.util.Optional;
import java.util.UUID;

/**
 * What a subscription tells distribution besides its reports. Each replaces the last of its kind.
 */
public sealed interface Notification permits SnapshotRequest, TableReport {
  /** The subscription's. */
  UUID uid();

  /** Its key in the progress topic. */
  default String key() {
    return (this instanceof SnapshotRequest ? SnapshotRequest.KEY_PREFIX : TableReport.KEY_PREFIX)
        + uid();
  }

  /** Empty for a key of any other kind of record. */
  static Optional<Class<? extends Notification>> typeOf(String key) {
    return key.startsWith(SnapshotRequest.KEY_PREFIX)
        ? Optional.of(SnapshotRequest.class)
        : key.startsWith(TableReport.KEY_PREFIX)
            ? Optional.of(TableReport.class)
            : Optional.empty();
  }
}
