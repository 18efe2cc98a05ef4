package dev.broadsheet.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.contract.Contract;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Replica;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What apply does to be quick must give what a row at a time would. */
class PostgresFastPathsIT extends Contract {
  private static final String[] AUDIT = {
    "CREATE TABLE audit (step serial, what text)",
    """
    CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
      RAISE INFO '%', repeat('x', 2000);
      INSERT INTO public.audit (what) VALUES (concat(TG_OP, OLD, NEW)); RETURN NULL;
    END $$""",
    "CREATE TRIGGER note AFTER INSERT OR UPDATE OR DELETE ON t FOR EACH ROW EXECUTE FUNCTION note()",
    "ALTER TABLE t ENABLE ALWAYS TRIGGER note"
  };

  PostgresFastPathsIT() {
    super(Postgres.ENGINE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"PRIMARY KEY", ""})
  void liveTriggerSeesEveryChangeInThePublishersOrder(String key) {
    String table = "CREATE TABLE t (id int " + key + ", n int, j json, b bytea)";
    publisher.run(table, "ALTER TABLE t REPLICA IDENTITY FULL").run(AUDIT);
    Replica replica = pipeline.tables("t").subscribe(subscriber.run(table).run(AUDIT));
    publisher.transaction(
        "INSERT INTO t SELECT i, nullif(i % 3, 0), '{}', int4send(i) FROM generate_series(1, 600) i",
        key.isEmpty() ? "INSERT INTO t SELECT * FROM t WHERE id < 40" : "SELECT",
        "UPDATE t SET n = 7 WHERE id % 2 = 0",
        "UPDATE t SET n = n + 1 WHERE id < 100",
        "UPDATE t SET id = -id WHERE id > 500",
        "DELETE FROM t WHERE id % 5 = 0");
    replica.awaitSame();
    String steps = "SELECT what FROM audit ORDER BY step";
    assertThat(subscriber.rows(steps)).hasSizeGreaterThan(1000).isEqualTo(publisher.rows(steps));
  }

  /** The lines refer to a column that is not the key, whose update has to wait for theirs. */
  @ParameterizedTest
  @ValueSource(strings = {"", "ON DELETE RESTRICT", "ON DELETE CASCADE"})
  void liveForeignKeysHoldThroughAMixOfChanges(String action) {
    String[] schema = {
      "CREATE TABLE orders (id int PRIMARY KEY, code int UNIQUE, total int)",
      "CREATE TABLE line (id int PRIMARY KEY, code int REFERENCES orders (code) "
          + action
          + ") PARTITION BY HASH (id)",
      "CREATE TABLE even PARTITION OF line FOR VALUES WITH (MODULUS 2, REMAINDER 0)",
      "CREATE TABLE odd PARTITION OF line FOR VALUES WITH (MODULUS 2, REMAINDER 1)"
    };
    publisher.run(schema);
    Replica replica =
        pipeline.tables("orders", "line").subscribe(subscriber.run(schema).run(Postgres.LIVE_KEYS));
    publisher.run(
        """
        DO $$ BEGIN FOR i IN 1..300 LOOP
          INSERT INTO orders VALUES (i, i, 0); INSERT INTO line VALUES (i, i); UPDATE orders SET total = 1 WHERE id = i;
        END LOOP; END $$""");
    replica.awaitSame();
    // Each statement numbers the rows that it writes.
    String statements = "SELECT count(DISTINCT (xmin::text, cmin::text)) FROM orders";
    assertThat(subscriber.number(statements) < 30).isEqualTo(!action.contains("CASCADE"));

    publisher.run(
        """
        DO $$ BEGIN FOR i IN 1..100 LOOP
          UPDATE line SET code = i + 200 WHERE id = i; UPDATE orders SET code = -i WHERE id = i;
          DELETE FROM line WHERE id = i + 100; DELETE FROM orders WHERE id = i + 100;
          INSERT INTO orders VALUES (i + 100, i, 2); INSERT INTO line VALUES (-i, i);
        END LOOP; END $$""");
    replica.awaitSame();
    assertThat(subscriber.number("SELECT count(*) FROM line")).isEqualTo(300);
  }

  /** One that is made later must not be passed over by a writer that was kept. */
  @Test
  void triggerThatIsAddedToTheSubscriberComesToSeeEveryChange() {
    publisher.run("CREATE TABLE t (id int PRIMARY KEY, n int)", "INSERT INTO t VALUES (1, 0)");
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    publisher.run("UPDATE t SET n = 1");
    replica.awaitSame();
    subscriber.run(AUDIT);
    Await.until(
        () -> {
          subscriber.run("DELETE FROM audit");
          publisher.transaction("UPDATE t SET n = n + 1", "UPDATE t SET n = n + 1");
          replica.awaitSame();
          assertThat(subscriber.rows("SELECT what FROM audit")).hasSize(2);
        });
  }

  @Test
  void conflictsAmongManyChangesAreEachSkippedAndRecordedOnce() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, n int UNIQUE)",
        "CREATE TABLE keyless AS SELECT i AS id, 0 AS n FROM generate_series(1, 500) i",
        "ALTER TABLE keyless REPLICA IDENTITY FULL");
    Replica replica =
        pipeline
            .tables("t", "keyless")
            .replica(subscriber)
            .set("onConflict", "Skip")
            .save()
            .awaitReady();
    subscriber.run(
        "INSERT INTO t SELECT -i, i FROM generate_series(10, 500, 10) i",
        "DELETE FROM keyless WHERE id IN (1, 250, 500)");
    publisher.transaction(
        "INSERT INTO t SELECT i, i FROM generate_series(1, 500) i", "UPDATE keyless SET n = 1");
    replica.awaitRows(
        "SELECT type, count(*), count(DISTINCT command) FROM broadsheet.conflict GROUP BY 1",
        "DuplicateKey,50,50",
        "RowNotFound,3,3");
    assertThat(subscriber.rows("SELECT count(*), sum(n) FROM t WHERE id > 0"))
        .isEqualTo(publisher.rows("SELECT count(*), sum(n) FROM t WHERE id % 10 <> 0"));
    assertThat(subscriber.rows("SELECT count(*), sum(n) FROM keyless")).containsExactly("497,497");
  }

  /** The last value of each type is one that only the text format takes. */
  @Test
  void valuesThatGoInBinaryAreThePublishers() {
    Map<String, List<String>> types =
        Map.of(
            "int2", List.of("(random() - 0.5) * 65534", "-32768"),
            "int8", List.of("(random() - 0.5) * 10 ^ (i % 19)", "9223372036854775807"),
            "numeric",
                List.of("round(((random() - 0.5) * 10 ^ (i % 41 - 15))::numeric, i % 23)", "'NaN'"),
            "date", List.of("'0001-01-01'::date + (random() * 3652000)::int", "'0044-03-15 BC'"),
            "timestamp",
                List.of(
                    "('0001-01-01'::timestamp + random() * interval '3652000 days')::timestamp(0) + round(random()::numeric, i % 7) * interval '1 s'",
                    "'infinity'"),
            "timestamptz",
                List.of(
                    "'0001-01-02'::timestamptz + random() * interval '3652000 days'",
                    "'12345-01-01'"),
            "uuid", List.of("md5(i::text)::uuid", "NULL"),
            "bool", List.of("i % 2 = 0", "NULL"),
            "bytea", List.of("convert_to(repeat(md5(i::text), i * i % 1100), 'UTF8')", "''"));
    types
        .keySet()
        .forEach(
            it ->
                publisher.run(
                    "CREATE TABLE t_%s (id int PRIMARY KEY, v %1$s, w text)".formatted(it)));
    Replica replica =
        pipeline
            .tables(types.keySet().stream().map(it -> "t_" + it).toArray(String[]::new))
            .subscribe(subscriber);
    types.forEach(
        (type, values) ->
            publisher.transaction(
                "SELECT setseed(0.5)",
                "INSERT INTO t_%s SELECT i, %s, 'é' FROM generate_series(1, 400) i"
                    .formatted(type, values.get(0)),
                "INSERT INTO t_%s VALUES (0, %s, NULL), (-1, NULL, '')"
                    .formatted(type, values.get(1))));
    awaitSameBothWays(replica);
  }
}
