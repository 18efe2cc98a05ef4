package dev.broadsheet.postgres.publisher;

import dev.broadsheet.engine.publisher.HeldLog;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sql;
import java.util.Optional;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** The replication slot that holds the log for one publication. */
final class Slot {
  private static final String STATE =
      """
      SELECT confirmed_flush_lsn, wal_status = 'lost' FROM pg_replication_slots
      WHERE slot_name = ?::text AND database = current_database()
      """;

  private static final String HELD =
      """
      SELECT pg_current_wal_lsn() - restart_lsn, coalesce(safe_wal_size::float8, 'Infinity')
      FROM pg_replication_slots WHERE slot_name = ?::text AND restart_lsn IS NOT NULL
      """;

  private final Session catalog;
  private final String name;

  /** A slot's confirmed position, null while it is being created, and whether its log is gone. */
  private record State(@Nullable String confirmed, boolean lost) {}

  Slot(Session catalog, String name) {
    this.catalog = catalog;
    this.name = name;
  }

  boolean exists() {
    return state().isPresent();
  }

  Optional<HeldLog> held() {
    return catalog.first(
        HELD, row -> new HeldLog(row.getLong(1), OptionalDouble.of(row.getDouble(2))), name);
  }

  /** Waits for the transactions that are open now, and blocks nobody meanwhile. */
  void create(Session replication) {
    replication.execute("SET lock_timeout = 0");
    // From 17, a standby that synchronises slots keeps a copy of one marked for failover.
    String options =
        replication.version() >= 17 ? "(SNAPSHOT 'nothing', FAILOVER)" : "NOEXPORT_SNAPSHOT";
    replication.execute("CREATE_REPLICATION_SLOT " + name + " LOGICAL pgoutput " + options);
  }

  /** Ends the session of an earlier reader. Kafka has fenced it already. */
  void evictReader() {
    catalog.texts(
        "SELECT pg_terminate_backend(active_pid, 5000)::text FROM pg_replication_slots"
            + " WHERE slot_name = ?::text AND active_pid IS NOT NULL",
        name);
  }

  /** The position below which the server no longer offers changes. */
  Position confirmed() {
    State state = state().orElseThrow(() -> gap("The replication slot " + name + " is gone"));
    if (state.lost()) {
      throw gap(
          "The server removed log that the slot " + name + " needed (see max_slot_wal_keep_size)");
    }
    if (state.confirmed() == null) {
      throw Reason.DatabaseBusy.fault(
              "The slot " + name + " is still being created.", "It will be tried again.")
          .exception();
    }
    return Lsn.position(state.confirmed());
  }

  /**
   * Returns the slot's own position, at which the server would silently start if that were later.
   */
  Position proveHolds(Position position) {
    Position confirmed = confirmed();
    if (confirmed.isAfter(position)) {
      throw gap(
          "The slot "
              + name
              + " is at "
              + confirmed
              + " and Kafka holds changes only up to "
              + position
              + "; the slot was recreated or advanced, or Kafka lost records");
    }
    return confirmed;
  }

  void drop() {
    evictReader();
    catalog.texts(dropStatement(name));
  }

  static String dropStatement(String name) {
    return "SELECT pg_drop_replication_slot(slot_name)::text FROM pg_replication_slots WHERE slot_name = "
        + Sql.literal(name);
  }

  private Optional<State> state() {
    return catalog.first(STATE, row -> new State(row.getString(1), row.getBoolean(2)), name);
  }

  private static ReplicationException gap(String cause) {
    return Reason.LogGap.fault(cause + ", so changes are missing.", Remedies.START_AGAIN)
        .exception();
  }
}
