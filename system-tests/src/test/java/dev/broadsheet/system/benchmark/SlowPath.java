package dev.broadsheet.system.benchmark;

import dev.broadsheet.system.postgres.Postgres;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A work that cannot be applied in the usual way, or only with much to look up.
 *
 * @param ownSetup what only the subscriber has
 * @param drift makes a round's conflicts on the subscriber
 */
record SlowPath(Workload work, List<String> ownSetup, IntFunction<String> drift, Outcome builtIn) {
  /** What becomes of it in PostgreSQL's own replication. */
  enum Outcome {
    GETS_THROUGH,
    /** It scans the table for each row, and would take many minutes. */
    TOO_SLOW,
    STOPS
  }

  private static final IntFunction<String> NO_DRIFT = round -> "SELECT";
  private static final String BUMP = "UPDATE t SET n = n + 1";

  private static final List<String> LIVE_TRIGGER =
      List.of(
          "CREATE FUNCTION seen() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RETURN NEW; END $$",
          "CREATE TRIGGER seen AFTER UPDATE ON t FOR EACH ROW EXECUTE FUNCTION seen()",
          "ALTER TABLE t ENABLE ALWAYS TRIGGER seen");

  static Stream<SlowPath> all(double size) {
    IntUnaryOperator sized = usual -> (int) (usual * size);
    return Stream.of(
        partitions(sized.applyAsInt(200)),
        keylessWithTrigger(sized.applyAsInt(5_000)),
        keylessWithConflict(sized.applyAsInt(5_000)),
        keylessWithIndex(sized.applyAsInt(100_000)),
        withTrigger(sized.applyAsInt(20_000)),
        largeValues(sized.applyAsInt(4)),
        secondKeyConflicts(sized.applyAsInt(2_000)),
        foreignKeys(sized.applyAsInt(5_000)));
  }

  /** Each partition gets a transaction, 300 a second. */
  private static SlowPath partitions(int count) {
    Stream<String> partitions =
        IntStream.range(0, count)
            .mapToObj(i -> "CREATE TABLE t%d PARTITION OF t FOR VALUES IN (%1$d)".formatted(i));
    String table = "CREATE TABLE t (id int, n int, PRIMARY KEY (id, n)) PARTITION BY LIST (id)";
    String loop =
        """
        DO $$ BEGIN SET synchronous_commit = off; FOR i IN 0..%d LOOP
          INSERT INTO t VALUES (i, %d); COMMIT;
          PERFORM pg_sleep_until(statement_timestamp() + i * interval '1 s' / 300);
        END LOOP; END $$""";
    return plain(
        work(
            "%,d partitions, 300 transactions a second",
            count,
            Stream.concat(Stream.of(table), partitions).toList(),
            round -> loop.formatted(count - 1, round)));
  }

  private static SlowPath keylessWithTrigger(int rows) {
    return new SlowPath(
        work("%,d keyless updates with a live trigger", rows, keyless(rows), round -> BUMP),
        LIVE_TRIGGER,
        NO_DRIFT,
        scanning(rows));
  }

  private static Outcome scanning(int rows) {
    return rows > 10_000 ? Outcome.TOO_SLOW : Outcome.GETS_THROUGH;
  }

  /** The row that the subscriber lacks is then deleted, so that the two end alike. */
  private static SlowPath keylessWithConflict(int rows) {
    IntFunction<String> delete = round -> "DELETE FROM t WHERE id = " + (rows / 2 + round);
    return new SlowPath(
        work(
            "%,d keyless updates with one conflict",
            rows, keyless(rows), round -> BUMP + "; COMMIT; " + delete.apply(round)),
        List.of(),
        delete,
        scanning(rows));
  }

  private static SlowPath keylessWithIndex(int rows) {
    return plain(
        work(
            "One update among %,d keyless rows with an index",
            rows,
            Stream.concat(keyless(rows).stream(), Stream.of("CREATE INDEX ON t (id)")).toList(),
            round -> BUMP + " WHERE id = " + rows / 2));
  }

  private static SlowPath withTrigger(int rows) {
    return new SlowPath(
        work("%,d updates with a live trigger", rows, filled("PRIMARY KEY", rows), round -> BUMP),
        LIVE_TRIGGER,
        NO_DRIFT,
        Outcome.GETS_THROUGH);
  }

  /** Their hashes do not compress. */
  private static SlowPath largeValues(int count) {
    String insert =
        """
        INSERT INTO t SELECT %d * %d + i, v FROM generate_series(1, %2$d) i,
          (SELECT string_agg(sha512(int4send(k)), '') FROM generate_series(1, 78125) k) AS made(v)""";
    return plain(
        work(
            "%,d values of 5 MB",
            count,
            List.of(
                "CREATE TABLE t (id int PRIMARY KEY, v bytea)",
                "ALTER TABLE t ALTER v SET STORAGE EXTERNAL"),
            round -> insert.formatted(round, count)));
  }

  /** Each new row has a value that one of the subscriber's own rows has. */
  private static SlowPath secondKeyConflicts(int rows) {
    String insert = "INSERT INTO t SELECT %s n, n FROM generate_series(%d, %d) n";
    BiFunction<String, Integer, String> ofRound =
        (sign, round) -> insert.formatted(sign, round * rows + 1, (round + 1) * rows);
    return new SlowPath(
        work(
            "%,d skipped conflicts in a second unique index",
            rows,
            List.of("CREATE TABLE t (id int PRIMARY KEY, n int UNIQUE)"),
            round -> ofRound.apply("", round)),
        List.of(),
        round -> ofRound.apply("-", round),
        Outcome.STOPS);
  }

  /** Each transaction inserts a parent and its child. */
  private static SlowPath foreignKeys(int count) {
    String loop =
        """
        DO $$ BEGIN SET synchronous_commit = off; FOR i IN %d..%d LOOP
          INSERT INTO parent VALUES (i); INSERT INTO t VALUES (i, i); COMMIT;
        END LOOP; END $$""";
    return new SlowPath(
        new Workload(
            "%,d transactions with live foreign keys".formatted(count),
            2 * count,
            List.of("parent", "t"),
            List.of(
                "CREATE TABLE parent (id int PRIMARY KEY)",
                "CREATE TABLE t (id int PRIMARY KEY, n int REFERENCES parent)"),
            round -> loop.formatted(round * count + 1, (round + 1) * count)),
        List.of(Postgres.LIVE_KEYS),
        NO_DRIFT,
        Outcome.GETS_THROUGH);
  }

  private static SlowPath plain(Workload work) {
    return new SlowPath(work, List.of(), NO_DRIFT, Outcome.GETS_THROUGH);
  }

  private static Workload work(
      String name, int rows, List<String> setup, IntFunction<String> backlog) {
    return new Workload(
        name.replace("%,d", "%,d".formatted(rows)), rows, List.of("t"), setup, backlog);
  }

  private static List<String> keyless(int rows) {
    return Stream.concat(
            filled("", rows).stream(), Stream.of("ALTER TABLE t REPLICA IDENTITY FULL"))
        .toList();
  }

  private static List<String> filled(String key, int rows) {
    return List.of(
        "CREATE TABLE t (id int " + key + ", n int, v text)",
        "INSERT INTO t SELECT n, 0, md5(n::text) FROM " + Bench.ENGINE.series(rows));
  }

  @Override
  public String toString() {
    return work.name();
  }
}
