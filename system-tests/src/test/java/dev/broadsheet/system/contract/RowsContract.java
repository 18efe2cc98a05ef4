package dev.broadsheet.system.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.engine.selftest.TestCase;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.system.harness.Capability;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Loop;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.TestEngine;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Rows arrive exactly. Numbered comments refer to the scenarios in this package's documentation.
 */
public abstract class RowsContract extends Contract {
  protected RowsContract(TestEngine engine) {
    super(engine);
  }

  /** Scenario 1. */
  @Test
  void readerNeverSeesHalfATransactionAndForeignKeysHold() throws Exception {
    String[] schema = {
      "CREATE TABLE invoice (id int PRIMARY KEY, total int NOT NULL)",
      "CREATE TABLE line (id int PRIMARY KEY, invoice_id int NOT NULL REFERENCES invoice, amount int NOT NULL)"
    };
    publisher.run(schema);
    Replica replica = pipeline.tables("line", "invoice").subscribe(subscriber.run(schema));
    String unbalanced =
        "SELECT id FROM invoice i WHERE total <> (SELECT coalesce(sum(amount), 0) FROM line WHERE invoice_id = i.id)"
            + " UNION ALL SELECT id FROM line WHERE invoice_id NOT IN (SELECT id FROM invoice)";
    try (Loop reader =
            Loop.reader(
                subscriber,
                (connection, round) ->
                    assertThat(Database.rows(connection, unbalanced)).isEmpty());
        Loop writer =
            Loop.writer(
                publisher,
                (connection, n) ->
                    Database.run(
                        connection,
                        "INSERT INTO invoice VALUES (%d, %d)".formatted(n, 3 * n + 3),
                        "INSERT INTO line SELECT %d + n, %d, %d + n - 1 FROM %s"
                            .formatted(3 * n, n, n, engine.series(3))))) {
      writer.awaitMore(1000);
      reader.awaitMore(1);
    }
    replica.awaitSame();
    pipeline.subscribe(engine.newSubscriber().run(schema)).awaitSame();
  }

  /** Scenario 2. */
  @Test
  void uniqueValuesSwapInSteps() {
    TestCase swap = TestCase.uniqueSwap();
    Replica replica = subscribeTo(swap);
    if (!engine.has(Capability.EVERY_CHANGE)) {
      // Net changes leave the steps out.
      engine.checkPerStatement(subscriber, "seat");
    }

    publisher.transactions(swap.transactions(), replica::awaitSame);

    for (Database copy : awaitSameBothWays(replica)) {
      assertThat(copy.rows("SELECT id, code FROM seat ORDER BY id")).containsExactly("1,B", "2,A");
    }
  }

  /** Scenario 2. */
  @Test
  void uniqueValuesSwapInOneStatementAndChildrenSurvive() {
    publisher.run(
        "CREATE TABLE seat (id int PRIMARY KEY, code varchar(1) UNIQUE "
            + engine.checkedPerStatement()
            + ")",
        "INSERT INTO seat VALUES (1, 'A'), (2, 'B')");
    subscriber.run(
        "CREATE TABLE seat (id int PRIMARY KEY, code varchar(1) UNIQUE, note varchar(9))",
        "CREATE TABLE ticket (seat_id int REFERENCES seat ON DELETE CASCADE)");
    engine.checkPerStatement(publisher, "seat");
    engine.checkPerStatement(subscriber, "seat");
    Replica replica = pipeline.tables("seat").subscribe(subscriber);
    subscriber.run(
        "INSERT INTO ticket VALUES (1), (2)", "UPDATE seat SET note = 'aisle' WHERE id = 1");

    publisher.run("UPDATE seat SET code = CASE code WHEN 'A' THEN 'B' ELSE 'A' END");

    awaitSameBothWays(replica);
    assertThat(subscriber.rows("SELECT id, code, note FROM seat ORDER BY id"))
        .containsExactly("1,B,aisle", "2,A,null");
    assertThat(subscriber.rows("SELECT seat_id FROM ticket")).containsExactlyInAnyOrder("1", "2");
  }

  /** Scenario 3. */
  @Test
  void keysShiftOntoOneAnotherAndKeepTheirValues() {
    engine.require(Capability.SHIFTING_KEYS);
    publisher.run(
        "CREATE TABLE slot (id int PRIMARY KEY " + engine.checkedPerStatement() + ", v varchar(1))",
        "INSERT INTO slot VALUES (1, 'a'), (2, 'b'), (3, 'c')");
    engine.checkPerStatement(publisher, "slot");
    engine.allowKeyless(publisher, "slot");
    Replica replica = pipeline.tables("slot").subscribe(subscriber);

    publisher.run("UPDATE slot SET id = id + 1");

    for (Database copy : awaitSameBothWays(replica)) {
      assertThat(copy.rows("SELECT id, v FROM slot ORDER BY id"))
          .containsExactly("2,a", "3,b", "4,c");
    }
  }

  /** Scenario 3. */
  @Test
  void keysShiftOneByOne() {
    TestCase shift = TestCase.keyShift();
    Replica replica = subscribeTo(shift);

    publisher.transactions(shift.transactions(), replica::awaitSame);

    assertThat(subscriber.rows("SELECT id, v FROM slot ORDER BY id"))
        .containsExactly("2,a", "3,b", "4,c");
  }

  /** Scenario 4. */
  @Test
  void unchangedLargeValueSurvivesFoldingAndKeyChanges() {
    String body = TestCase.incompressibleText();
    TestCase large = TestCase.largeValues(engine.dialect());
    Replica replica = subscribeTo(large);

    publisher.transactions(large.transactions(), () -> {});

    for (Database copy : awaitSameBothWays(replica)) {
      assertThat(copy.rows("SELECT body FROM doc ORDER BY id"))
          .containsExactly("null", "", body, body);
    }
  }

  /** Scenario 6. */
  @Test
  void nullDoesNotBecomeTheDefault() {
    publisher.run(
        "CREATE TABLE item (id int PRIMARY KEY, qty int NULL DEFAULT 7)",
        "INSERT INTO item (id) VALUES (1)");
    Replica replica = pipeline.tables("item").subscribe(subscriber);

    publisher.run("INSERT INTO item VALUES (2, NULL)", "UPDATE item SET qty = NULL WHERE id = 1");

    for (Database copy : awaitSameBothWays(replica)) {
      copy.run("INSERT INTO item (id) VALUES (3)");
      assertThat(copy.rows("SELECT id, qty FROM item ORDER BY id"))
          .containsExactly("1,null", "2,null", "3,7");
    }
  }

  /** Scenario 7. */
  @Test
  void identityValuesArriveAndTheNextLocalOneIsUnused() {
    List<String> inserts = new ArrayList<>();
    for (String table : List.of("a", "b")) {
      publisher.run(
          "CREATE TABLE %s (id %s PRIMARY KEY, n int, twice %s, version %s)"
              .formatted(table, engine.identity(), engine.computed("n * 2"), engine.rowVersion()));
    }
    Replica replica = pipeline.tables("a", "b").subscribe(subscriber);
    for (int id : new int[] {1, 5, 40}) {
      inserts.add(engine.insertIdentity("a", "id, n", id + ", " + id));
      inserts.add(engine.insertIdentity("b", "id, n", (id + 1) + ", " + id));
    }

    publisher.transaction(inserts.toArray(String[]::new));
    replica.awaitSame("version");
    publisher.run("UPDATE a SET n = n + 1");

    for (Database copy : awaitSameBothWays(replica, "version")) {
      copy.run("INSERT INTO a (n) VALUES (0)", "INSERT INTO b (n) VALUES (0)");
      assertThat(copy.rows("SELECT id, twice FROM a ORDER BY id"))
          .containsExactly("1,4", "5,12", "40,82", "41,0");
      assertThat(copy.rows("SELECT id FROM b ORDER BY id")).containsExactly("2", "6", "41", "42");
    }
  }

  /** Scenario 9. */
  @Test
  void numbersKeepEveryDigit() {
    publisher.run(
        "CREATE TABLE m (id int PRIMARY KEY, f float, d decimal(38, 10), c "
            + engine.money()
            + ", b bigint)");
    Replica replica = pipeline.tables("m").subscribe(subscriber);
    String exact = "1234567890123456789012345678.0123456789,922337203685477.5807,9007199254740993";

    publisher.run("INSERT INTO m VALUES (1, 1.0000000000000002e0, " + exact + "), (2, 0, 0, 0, 0)");
    replica.awaitSame();
    publisher.run("UPDATE m SET f = 1e-300, d = -0.0000000001, b = -9007199254740993 WHERE id = 2");

    for (Database copy : awaitSameBothWays(replica)) {
      assertThat(copy.rows("SELECT d, c, b FROM m WHERE id = 1")).containsExactly(exact);
      assertThat(copy.rows("SELECT f FROM m ORDER BY id").stream().map(Double::valueOf))
          .containsExactly(1.0000000000000002, 1e-300);
    }
  }

  /** Scenario 10. */
  @Test
  void oddNamesReplicateSeparately() {
    List<TableName> names =
        List.of(
            new TableName(engine.schema(), "North Co$Stock]2"),
            new TableName("a.b", "c"),
            new TableName("a", "b.c"),
            new TableName("a", "B.c\"; DROP TABLE x; -- ? {fn '\\"));
    publisher.run("CREATE SCHEMA \"a.b\"", "CREATE SCHEMA a");
    List<String> tables =
        names.stream()
            .map(it -> Database.quote(it.schema()) + "." + Database.quote(it.name()))
            .toList();
    for (String table : tables) {
      publisher.run(
          "CREATE TABLE "
              + table
              + " (\"order\" int PRIMARY KEY, \"größe %\" int UNIQUE, \"?\"\"\" int)");
    }
    Replica replica = pipeline.articles(names).subscribe(subscriber);

    for (String table : tables) {
      publisher.run(
          "INSERT INTO %s VALUES (1, %d, 0), (2, -1, 0)".formatted(table, tables.indexOf(table)));
    }
    replica.awaitSame();
    tables.forEach(
        table ->
            publisher.run(
                "UPDATE " + table + " SET \"?\"\"\" = 9",
                "DELETE FROM " + table + " WHERE \"order\" = 2"));

    for (Database copy : awaitSameBothWays(replica)) {
      assertThat(tables.stream().flatMap(table -> copy.rows("SELECT * FROM " + table).stream()))
          .containsExactly("1,0,9", "1,1,9", "1,2,9", "1,3,9");
    }
  }

  @Test
  void subscribersOwnTableMayHaveOtherOrderAndExtraColumns() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, a varchar(5), b int)",
        "INSERT INTO t VALUES (1, 'one', 10)");
    subscriber.run(
        "CREATE TABLE t (b bigint, mine int DEFAULT 5, a varchar(50), id int PRIMARY KEY)");
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    subscriber.run("UPDATE t SET mine = 6");

    publisher.run(
        "INSERT INTO t VALUES (2, 'two', 20)", "UPDATE t SET id = 3, b = 11 WHERE id = 1");

    // To net changes, and in SQL Server's own log, a new key is a new row.
    int mine = engine.has(Capability.EVERY_CHANGE) && !engine.decodesLog() ? 6 : 5;
    assertThat(replica.awaitSame().database().rows("SELECT * FROM t ORDER BY id"))
        .containsExactly("20,5,two,2", "11," + mine + ",one,3");
  }

  /** The publisher applied each change in order, so it is the oracle for what folding gives. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void foldedChangesGiveWhatOrderedOnesDo(int seed) {
    engine.require(Capability.KEYLESS_TABLES);
    publisher.run(
        "CREATE TABLE keyed (id int PRIMARY KEY, code int UNIQUE, v int)",
        "CREATE TABLE heap (a int, b int)");
    engine.allowKeyless(publisher, "heap");
    Replica replica = pipeline.tables("keyed", "heap").subscribe(subscriber);
    Random random = new Random(seed);

    for (int round = 0; round < 12; round++) {
      publisher.transaction(
          Stream.generate(() -> randomChange(random))
              .limit(5 + random.nextInt(60))
              .toArray(String[]::new));
      replica.awaitSame();
    }

    assertThat(subscriber.number("SELECT count(*) FROM keyed")).isPositive();
    assertThat(replica.status().reason()).isEqualTo("Replicating");
  }

  private Replica subscribeTo(TestCase shared) {
    shared.creation().forEach(publisher::run);
    return pipeline.tables(shared.table()).subscribe(subscriber);
  }

  private static String randomChange(Random random) {
    int x = random.nextInt(10);
    int y = random.nextInt(10);
    return switch (random.nextInt(10)) {
      case 0, 1 ->
          "INSERT INTO keyed SELECT %d, %d, 0 WHERE NOT EXISTS (SELECT 1 FROM keyed WHERE id = %1$d OR code = %2$d)"
              .formatted(x, y);
      case 2 ->
          "UPDATE keyed SET id = %d WHERE id = %d AND NOT EXISTS (SELECT 1 FROM keyed WHERE id = %1$d)"
              .formatted(x, y);
      case 3 ->
          "UPDATE keyed SET code = %d WHERE id = %d AND NOT EXISTS (SELECT 1 FROM keyed WHERE code = %1$d)"
              .formatted(x, y);
      case 4 -> "UPDATE keyed SET v = v + 1 WHERE id >= " + x;
      case 5 -> "DELETE FROM keyed WHERE id = " + x;
      case 6, 7 -> "INSERT INTO heap VALUES (%d, %s)".formatted(x % 3, y < 3 ? "NULL" : y % 2);
      case 8 -> "UPDATE heap SET a = (a + 1) %% 3 WHERE a = %d OR b = %d".formatted(x % 3, y);
      default -> "DELETE FROM heap WHERE a = %d AND coalesce(b, 2) = %d".formatted(x % 3, y % 3);
    };
  }
}
