package dev.broadsheet.protocol.progress;

import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * What a subscription tells distribution besides its reports. Each replaces the last of its kind.
 */
public sealed interface Notification permits SnapshotRequest, TableReport, ConflictReport {
  /** What the keys of each kind start with, in the progress topic. */
  Map<Class<? extends Notification>, String> PREFIXES =
      Map.of(
          SnapshotRequest.class, SnapshotRequest.KEY_PREFIX,
          TableReport.class, TableReport.KEY_PREFIX,
          ConflictReport.class, ConflictReport.KEY_PREFIX);

  /** The subscription's. */
  UUID uid();

  default String key() {
    return PREFIXES.get(getClass()) + uid();
  }

  /** Empty for a key of any other kind of record. */
  static Optional<Class<? extends Notification>> typeOf(String key) {
    return PREFIXES.entrySet().stream()
        .filter(it -> key.startsWith(it.getValue()))
        .<Class<? extends Notification>>map(Map.Entry::getKey)
        .findFirst();
  }
}
