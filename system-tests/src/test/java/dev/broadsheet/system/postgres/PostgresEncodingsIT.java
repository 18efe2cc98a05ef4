package dev.broadsheet.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Mesh;
import dev.broadsheet.system.harness.Pipeline;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.Stack;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Text that is not UTF-8 reaches a subscriber that can hold it. Otherwise its row is named, and can
 * be skipped.
 */
class PostgresEncodingsIT {
  private static final String TABLE = "CREATE TABLE t (id int PRIMARY KEY, word text)";
  private static final String IDS = "SELECT id FROM t";
  private static final String BYTES =
      "SELECT id, encode(convert_to(word, getdatabaseencoding()), 'hex') FROM t";

  @ParameterizedTest
  @MethodSource("dev.broadsheet.system.postgres.Postgres#methods")
  void anyBytesReachADatabaseThatHoldsThem(Postgres engine) throws IOException {
    Database publisher =
        engine
            .newPublisherIn("SQL_ASCII")
            .run(
                "CREATE TABLE t (id int, word text PRIMARY KEY)",
                insert(1, "e9"),
                insert(2, "c3a9"));
    try (Pipeline pipeline = new Pipeline(publisher).tables("t")) {
      Replica replica =
          pipeline
              .subscribe(engine.newSubscriberIn("SQL_ASCII"))
              .awaitRows(BYTES, "1,e9", "2,c3a9");

      publisher.run(
          insert(3, "ff5ce9"),
          "UPDATE t SET id = 4 WHERE id = 1",
          "DELETE FROM t WHERE id = 2",
          "DO $$ BEGIN EXECUTE format('ALTER TABLE t ADD more text DEFAULT %L', "
              + text("e8")
              + "); ALTER TABLE t ALTER more DROP DEFAULT; END $$");

      replica.awaitRows(BYTES, "4,e9", "3,ff5ce9");
      replica.awaitRows("SELECT DISTINCT ascii(more) FROM t", "232").awaitReady();
      assertThat(replica.check("validate", "1").path("result").asText()).isEqualTo("Match");
      replica.database().run("DELETE FROM t WHERE id = 3");
      replica.check("repair", "2");
      replica.awaitRows(BYTES, "4,e9", "3,ff5ce9");
    }
  }

  @ParameterizedTest
  @MethodSource("dev.broadsheet.system.postgres.Postgres#methods")
  void subscriberThatCannotHoldThemNamesTheRowAndCanSkipIt(Postgres engine) throws IOException {
    Database publisher = engine.newPublisherIn("SQL_ASCII").run(TABLE, insert(1, "c3a9"));
    try (Pipeline pipeline = new Pipeline(publisher).tables("t")) {
      Replica streamed = pipeline.subscribe(engine.newSubscriberIn("UTF8"));
      publisher.run(insert(2, "e9"), insert(3, "61"));

      String message = streamed.awaitReason("ValueNotCarried").message();
      assertThat(message).contains("public.t", "word", "(id = 2)", "not UTF-8");
      pipeline.awaitReady();
      Matcher command = Pattern.compile(" skip \\S+ '(.*?)'").matcher(message);
      assertThat(command.find()).as(message).isTrue();
      streamed.annotate("skip", command.group(1)).awaitRows(IDS, "1", "3");
      assertThat(streamed.check("validate", "1").path("result").asText()).isNotEqualTo("Match");

      Replica copied = pipeline.replica(engine.newSubscriberIn("UTF8")).save();
      assertThat(copied.awaitReason("ValueNotCarried").message())
          .contains("(id = 2)", "broadsheet skip");
      pipeline.annotate("skip", "public.t#2");
      if (engine.comparesSnapshots()) {
        // Its snapshots come from the last reading, which has to be one without the row.
        // That reading deletes it, from the subscriber that never had it.
        assertThat(streamed.awaitReason("RowNotFound").message()).contains("DELETE", "(id = 2)");
      }
      copied.annotate("reinitialize", "1").awaitReady().awaitRows(IDS, "1", "3");
    }
  }

  @Test
  void anyBytesReachAProcedureAndAPeer() throws IOException {
    Postgres engine = Postgres.ENGINE;
    String table = "CREATE TABLE t (id int, word text PRIMARY KEY)";
    Database publisher = engine.newPublisherIn("SQL_ASCII").run(table);
    try (Pipeline pipeline =
            new Pipeline(publisher)
                .article("t", Map.of("delivery", Map.of("insert", "CALL", "update", "CALL")));
        Mesh mesh = new Mesh(Stack.get(), "t")) {
      Replica replica = pipeline.subscribe(engine.newSubscriberIn("SQL_ASCII"));
      mesh.add(1, engine.newPublisherIn("SQL_ASCII").run(table));
      mesh.add(2, engine.newPublisherIn("SQL_ASCII").run(table));
      mesh.connect();

      for (Database written : List.of(publisher, mesh.node(1))) {
        written.run(insert(1, "e9"), "UPDATE t SET id = 2");
      }

      replica.awaitRows(BYTES, "2,e9");
      mesh.awaitRows(BYTES, "2,e9");
    }
  }

  /** A line of more than 64 KiB is read in pieces, by other code than a short one. */
  @ParameterizedTest
  @MethodSource("dev.broadsheet.system.postgres.Postgres#methods")
  void longRowsKeepEveryCharacterThatHasAnEscape(Postgres engine) throws IOException {
    String insert =
        """
        INSERT INTO t SELECT %d + n, NULL, '', odd, convert_to(odd, 'UTF8'), E'\\\\N', ARRAY[odd], ''
        FROM generate_series(1, 20) n, repeat(E'\\t\\n\\r\\b\\f\\x0b\\\\N"",()é ', 4000 + n) odd
        """;
    Database publisher =
        engine
            .newPublisherIn("LATIN1")
            .run(
                "CREATE TABLE t (id int PRIMARY KEY, a text, b text, c text, d bytea, e text, f text[], g bytea)",
                insert.formatted(0));
    String all = "SELECT id, md5(convert_to(t::text, 'UTF8')) FROM t";
    try (Pipeline pipeline = new Pipeline(publisher).tables("t")) {
      Replica replica = pipeline.subscribe(engine.newSubscriberIn("UTF8"));

      publisher.run(insert.formatted(20));

      replica.awaitRows(all, publisher.rows(all).toArray(String[]::new));
    }
  }

  /** WIN1252 has no character at 81, and its euro sign at 80. */
  @ParameterizedTest
  @MethodSource("dev.broadsheet.system.postgres.Postgres#methods")
  void characterWithoutAUnicodeFormStopsCaptureAtItsRow(Postgres engine) throws IOException {
    Database publisher =
        engine
            .newPublisherIn("WIN1252")
            .run("CREATE TABLE t (id int PRIMARY KEY, word text, é int)", insert(1, "80e9"));
    try (Pipeline pipeline = new Pipeline(publisher).tables("t")) {
      Replica replica = pipeline.subscribe(engine.newSubscriberIn("UTF8"));
      publisher.run(insert(2, "6181"), insert(3, "80"));

      assertThat(pipeline.awaitReason("ValueNotCarried").message())
          .contains("public.t", "word", "(id = 2)");
      pipeline.annotate("skip", "public.t#2");

      replica.awaitRows("SELECT id, word, é FROM t", "1,€é,null", "3,€,null");
      pipeline.subscribe(engine.newSubscriberIn("WIN1252")).awaitRows(BYTES, "1,80e9", "3,80");
    }
  }

  @Test
  void wideCharactersArriveAndOneThatTheSubscriberLacksNamesItsRow() throws IOException {
    Database publisher =
        Postgres.ENGINE.newPublisherIn("EUC_JP").run(TABLE, "INSERT INTO t VALUES (1, 'é')");
    try (Pipeline pipeline = new Pipeline(publisher).tables("t")) {
      Replica narrow = pipeline.subscribe(Postgres.ENGINE.newSubscriberIn("LATIN1"));
      Replica wide = pipeline.subscribe(Postgres.ENGINE.newSubscriberIn("UTF8"));

      publisher.run("INSERT INTO t VALUES (2, '日本ｶ丂\\')");

      wide.awaitSame();
      assertThat(narrow.awaitReason("ValueNotCarried").message())
          .contains("public.t", "word", "(id = 2)", "LATIN1");
      narrow.awaitRows("SELECT word FROM t", "é");
    }
  }

  private static String insert(int id, String hex) {
    return "INSERT INTO t (id, word) VALUES (" + id + ", " + text(hex) + ")";
  }

  private static String text(String hex) {
    return "convert_from(decode('" + hex + "', 'hex'), getdatabaseencoding())";
  }
}
