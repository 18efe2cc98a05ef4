package dev.broadsheet.protocol.progress;

import dev.broadsheet.protocol.catalog.SnapshotOrder;
import java.util.Map;
import java.util.UUID;

/**
 * The snapshots that a subscription needs. Each stands for as long as it is asked for.
 *
 * @param shared whether it needs the one that serves every subscription's first copy
 * @param own by the number of the session that reads it: 0 for the stream, or a sync worker's
 */
public record SnapshotRequest(UUID uid, boolean shared, Map<Integer, SnapshotOrder> own)
    implements Notification {
  public static final String KEY_PREFIX = "snapshots/";

  public SnapshotRequest {
    own = Map.copyOf(own);
  }
}
