package dev.broadsheet.postgres.publisher;

import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.postgres.session.Session;

/** Proves that a server is the database, and the branch of its log, that a checkpoint came from. */
final class History {
  private History() {}

  /** The server's identity and timeline, and the end of its log. */
  static Checkpoint current(Session replication) {
    String database =
        replication.text("SELECT oid FROM pg_database WHERE datname = current_database()");
    return replication
        .query(
            "IDENTIFY_SYSTEM",
            row ->
                new Checkpoint(
                    row.getString(1) + "/" + database,
                    row.getString(2),
                    Lsn.position(row.getString(3))))
        .get(0);
  }

  static void identify(Checkpoint now, Checkpoint from) {
    if (!now.publisher().equals(from.publisher())) {
      throw Reason.PublisherReplaced.fault(
              "The Secret leads to database "
                  + now.publisher()
                  + ", but this publication has been reading "
                  + from.publisher()
                  + ".",
              "Point the Secret back. To move, delete the Publication and its Subscriptions while it still leads there, so that the slot is dropped, and create them again.")
          .exception();
    }
  }

  static void prove(Session replication, Checkpoint now, Checkpoint from) {
    from.requireMethod(CaptureMethod.Log);
    identify(now, from);
    Position shared =
        now.history().equals(from.history())
            ? now.position()
            : forkPoint(replication, now, from.history());
    if (from.position().isAfter(shared)) {
      throw rewound(
          "Kafka holds changes up to "
              + from.position()
              + " on timeline "
              + from.history()
              + ", and the publisher has that history only up to "
              + shared
              + ": it was restored, or failed over to a standby that was behind.");
    }
  }

  static ReplicationException rewound(String cause) {
    return Reason.PublisherRewound.fault(cause, Remedies.START_AGAIN).exception();
  }

  /** Where the server's history left a timeline. Each line is a timeline, its end, and a reason. */
  private static Position forkPoint(Session replication, Checkpoint now, String timeline) {
    if (now.history().equals("1")) {
      return Position.START;
    }
    return replication
        .query("TIMELINE_HISTORY " + now.history(), row -> row.getString(2))
        .get(0)
        .lines()
        .map(line -> line.split("\t", 3))
        .filter(fields -> fields[0].equals(timeline))
        .map(fields -> Lsn.position(fields[1]))
        .findFirst()
        .orElse(Position.START);
  }
}
