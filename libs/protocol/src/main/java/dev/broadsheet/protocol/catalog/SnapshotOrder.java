package dev.broadsheet.protocol.catalog;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.broadsheet.model.table.TableName;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Asks capture for a snapshot. A publication's own serves every subscription that initialises while
 * it stands; a subscription may also ask for one of its own.
 *
 * @param commandsOffset the end of the commands topic before the snapshot's position was taken
 * @param tables null for every article
 * @param generation of the publication when it was asked for
 * @param versions of a node, only the rows that have a version
 * @param withdrawals of a node, also the keys of the rows that its filters leave out
 */
public record SnapshotOrder(
    String id,
    long commandsOffset,
    @Nullable List<TableName> tables,
    long generation,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean versions,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean withdrawals) {

  public SnapshotOrder ofVersions() {
    return new SnapshotOrder(id, commandsOffset, tables, generation, true, false);
  }

  public SnapshotOrder withWithdrawals() {
    return new SnapshotOrder(id, commandsOffset, tables, generation, false, true);
  }

  /** One that nobody has asked for before. */
  public static SnapshotOrder fresh(@Nullable List<TableName> tables, long generation) {
    return new SnapshotOrder(
        UUID.randomUUID().toString().substring(0, 8), 0, tables, generation, false, false);
  }

  public SnapshotOrder placedAt(long offset) {
    return new SnapshotOrder(id, offset, tables, generation, versions, withdrawals);
  }

  public boolean covers(TableName article) {
    return tables == null || tables.contains(article);
  }
}
