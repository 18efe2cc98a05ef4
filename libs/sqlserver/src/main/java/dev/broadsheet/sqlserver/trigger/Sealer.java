package dev.broadsheet.sqlserver.trigger;

import dev.broadsheet.jdbc.queue.TriggerQueue;
import dev.broadsheet.sqlserver.capture.Gaps;
import dev.broadsheet.sqlserver.session.AppLock;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sessions;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * Gives batch numbers to one publication's entries. See docs/internals/formats.md for the tables.
 *
 * @param locker holds the lock, which has to be taken before the snapshot begins
 * @param session uses snapshots, so that it neither sees nor waits for entries that have not
 *     committed
 */
record Sealer(Session locker, Session session, UUID publication) {
  static final String CREATION =
      """
      CREATE SEQUENCE broadsheet.queue_entry AS bigint START WITH 1;
      CREATE TABLE broadsheet.queue (publication uniqueidentifier NOT NULL, batch bigint NOT NULL, entry bigint NOT NULL, table_id int NOT NULL, doubtful bit NOT NULL, PRIMARY KEY (publication, batch, entry));
      CREATE TABLE broadsheet.queue_state (publication uniqueidentifier NOT NULL PRIMARY KEY, sealed bigint NOT NULL, trimmed bigint NOT NULL);""";

  static Sealer open(Sessions sessions, Session locker, UUID publication) {
    Session session = sessions.open();
    session.useSnapshots();
    return new Sealer(locker, session, publication);
  }

  /**
   * Batches are numbered from the time, so that positions go on rising even after Kafka has been
   * lost.
   */
  void register() {
    locker.perform(
        "INSERT INTO broadsheet.queue_state SELECT ?, ?, 0 WHERE NOT EXISTS (SELECT 1 FROM broadsheet.queue_state WHERE publication = ?)",
        publication,
        System.currentTimeMillis(),
        publication);
  }

  TriggerQueue.State state() {
    Optional<TriggerQueue.State> state =
        session.first(
            "SELECT sealed, trimmed, CASE WHEN EXISTS (SELECT 1 FROM broadsheet.queue WHERE publication = ? AND batch = 0) THEN 1 ELSE 0 END FROM broadsheet.queue_state WHERE publication = ?",
            row -> new TriggerQueue.State(row.getLong(1), row.getLong(2), row.getInt(3) == 1),
            publication,
            publication);
    session.commit();
    return state.orElseThrow(
        () -> Gaps.gap("The publication's row in broadsheet.queue_state is gone"));
  }

  /** Runs work while no other session is sealing. A failure must end the session. */
  <T> T alone(Supplier<T> work) {
    return new AppLock(locker, "broadsheet " + publication)
        .hold("Another session is still sealing the publication's queue.", work);
  }

  /**
   * How many entries without a batch a snapshot sees. While nobody seals, two that see as many see
   * the same.
   */
  long waiting(Session reader) {
    return reader.number(
        "SELECT COUNT_BIG(*) FROM broadsheet.queue WHERE publication = ? AND batch = 0",
        publication);
  }

  /** Makes a batch of what the session's snapshot sees, and commits. */
  long seal() {
    long batch =
        session.perform(
            "UPDATE broadsheet.queue_state SET sealed = sealed + 1 WHERE publication = ?; SELECT sealed FROM broadsheet.queue_state WHERE publication = ?",
            publication,
            publication);
    session.updateInSteps(
        "UPDATE broadsheet.queue SET batch = ? WHERE publication = ? AND batch = 0",
        batch,
        publication);
    session.commit();
    return batch;
  }
}
