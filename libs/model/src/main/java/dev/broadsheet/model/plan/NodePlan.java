package dev.broadsheet.model.plan;

import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TypeKind;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A database's part in replication with several writers.
 *
 * @param byColumn whether each column's last change is recorded too
 * @param range how many identity values each node has; 0 for each type's default
 * @param policy the publication's, at a peer
 * @param link for a site whose writes go to its hub at once
 */
public record NodePlan(
    Role role,
    int id,
    boolean byColumn,
    long range,
    @Nullable ConflictPolicy policy,
    @Nullable Link link) {
  /** The part that never changes. */
  public NodePlan(Role role, int id, boolean byColumn, long range) {
    this(role, id, byColumn, range, null, null);
  }

  /**
   * A site's way to its hub, which an administrator has made.
   *
   * @param name of the linked or foreign server
   * @param hub the UID of the node that it has to lead to
   */
  public record Link(String name, String database, UUID hub) {
    /** The fault for one that leads to another database. */
    public ReplicationException astray() {
      return Reason.InvalidLink.fault(
              "The link " + name + " does not lead to the publisher's database " + database + ".",
              "Correct it, or spec.link.")
          .exception();
    }
  }

  public NodePlan lasting() {
    return new NodePlan(role, id, byColumn, range);
  }

  /** The number of every hub. */
  public static final int HUB = 0;

  /** Whom a node exchanges writes with. */
  public enum Role {
    /** Every other peer. */
    PEER,
    /** Its sites, to which it passes on each other's writes. */
    HUB,
    /** Its hub. */
    SITE
  }

  /** The values that this node gives a column. */
  public record Range(long first, long last) {
    /** A notice, once a counter has come through four fifths of it. */
    public Optional<String> warning(TableName table, Column column, long reached) {
      return last - reached > (last - first) / 5
          ? Optional.empty()
          : Optional.of(
              "Column "
                  + column.name()
                  + " of "
                  + table
                  + " has used most of this node's values, which end at "
                  + last
                  + ". Inserts will then fail; docs/reference/multi-writer.md says how to get more.");
    }
  }

  /** Throws if the type has no room for it. */
  public Range rangeOf(TableName table, Column column) {
    ColumnType type = column.type();
    long most =
        type.kind() != TypeKind.INTEGER
            ? (long) Math.pow(10, Math.min(type.precision(), 18)) - 1
            : type.precision() == Long.SIZE ? Long.MAX_VALUE : (1L << (type.precision() - 1)) - 1;
    long share =
        most == Long.MAX_VALUE
            ? 10_000_000_000_000L
            : most == Integer.MAX_VALUE ? 20_000_000 : Math.max(1, most / 101);
    long size = range == 0 || (most < Integer.MAX_VALUE && range > share) ? share : range;
    if (size > most / (id + 1)) {
      throw Reason.IdentityRangeFull.fault(
              "Column "
                  + column.name()
                  + " of "
                  + table
                  + " has no room for "
                  + size
                  + " values for each node up to "
                  + id
                  + ".",
              "Give it a wider type on every node.")
          .exception();
    }
    return new Range(Math.max(1, id * size), (id + 1) * size - 1);
  }

  /** The fault for a range whose values are taken. */
  public ReplicationException full(TableName table, Column column) {
    Range own = rangeOf(table, column);
    return Reason.IdentityRangeFull.fault(
            "Column "
                + column.name()
                + " of "
                + table
                + " has reached the end of this node's values, "
                + own.first()
                + " to "
                + own.last()
                + ".",
            (range == 0 ? "Give it a wider type on every node. Or create" : "Create")
                + " the Publication with a larger spec.identityRange"
                + (role == Role.PEER ? " or a higher spec.nodeId." : "."))
        .exception();
  }
}
