package dev.broadsheet.apply.lifecycle;

import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.catalog.SnapshotOrder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Work with one snapshot.
 *
 * @param order null for the snapshot that every subscription's first copy shares
 * @param progress of a copy, once its tables have been prepared
 */
public record Sync(Kind kind, @Nullable SnapshotOrder order, @Nullable CopyProgress progress) {
  public static final Sync FIRST_COPY = new Sync(Kind.COPY, null, null);

  /** What is done with the snapshot's rows. */
  public enum Kind {
    COPY,
    /** They are compared with the subscriber's, which are then corrected. */
    REPAIR,
    /** They are only compared, and every table goes on streaming. */
    VALIDATION
  }

  /** Null for all that are published. */
  public @Nullable List<TableName> tables() {
    return order == null ? null : order.tables();
  }

  public boolean covers(TableName table) {
    return order == null || order.covers(table);
  }

  public Sync at(CopyProgress next) {
    return new Sync(kind, order, next);
  }
}
