package dev.broadsheet.system.sqlserver;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.engine.selftest.Sample;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Capability;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Pipeline;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.TestEngine;
import dev.broadsheet.system.postgres.Postgres;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The table in docs/reference/types.md, in both directions. */
class CrossEngineIT {
  private static final List<Mapping> FROM_SQL_SERVER =
      List.of(
          new Mapping("bit", "1", "boolean", "t"),
          new Mapping("tinyint", "255", "smallint", "255"),
          new Mapping("int", "-2147483648", "integer", "-2147483648"),
          new Mapping("bigint", "9007199254740993", "bigint", "9007199254740993"),
          new Mapping(
              "decimal(38, 10)",
              "1234567890123456789012345678.0123456789",
              "numeric(38,10)",
              "1234567890123456789012345678.0123456789"),
          new Mapping("money", "922337203685477.5807", "numeric(19,4)", "922337203685477.5807"),
          new Mapping("smallmoney", "-1", "numeric(10,4)", "-1.0000"),
          new Mapping("real", "0.1e0", "real", "0.1"),
          new Mapping("float", "1.0000000000000002e0", "double precision", "1.0000000000000002"),
          new Mapping("date", "'0001-01-01'", "date", "0001-01-01"),
          new Mapping("time", "'23:59:59.999999'", "time(6) without time zone", "23:59:59.999999"),
          new Mapping(
              "smalldatetime",
              "'2079-06-06T23:59:00'",
              "timestamp(0) without time zone",
              "2079-06-06 23:59:00"),
          new Mapping(
              "datetime",
              "'1753-01-01T00:00:00.003'",
              "timestamp(3) without time zone",
              "1753-01-01 00:00:00.003"),
          new Mapping(
              "datetime2",
              "'2031-03-30T02:30:00.123456'",
              "timestamp(6) without time zone",
              "2031-03-30 02:30:00.123456"),
          new Mapping(
              "datetimeoffset",
              "'2031-03-30T02:30:00.123456+05:45'",
              "timestamp(6) with time zone",
              "2031-03-29 20:45:00.123456+00"),
          new Mapping("char(3)", "'é'", "character(3)", "é  "),
          new Mapping("nvarchar(9)", "N'😀\\N'", "character varying(9)", "😀\\N"),
          new Mapping("nvarchar(max)", "N''", "text", ""),
          new Mapping("xml", "N'<a/>'", "text", "<a/>"),
          new Mapping("varbinary(9)", "0x00FF", "bytea", "\\x00ff"),
          new Mapping(
              "uniqueidentifier",
              "'00112233-4455-6677-8899-AABBCCDDEEFF'",
              "uuid",
              "00112233-4455-6677-8899-aabbccddeeff"),
          new Mapping("sql_variant", "CAST(7 AS int)", "text", "int:7"));
  private static final List<Mapping> FROM_POSTGRES =
      List.of(
          new Mapping("boolean", "true", "bit", "1"),
          new Mapping("smallint", "-32768", "smallint", "-32768"),
          new Mapping("bigint", "9007199254740993", "bigint", "9007199254740993"),
          new Mapping(
              "numeric(20, 5)",
              "-123456789012345.12345",
              "decimal(20,5)",
              "-123456789012345.12345"),
          new Mapping("numeric", "1.5", "decimal(38,10)", "1.5000000000"),
          new Mapping("real", "0.1", "real", "0.1"),
          new Mapping("float8", "1e-300", "float", "1.0E-300"),
          new Mapping("date", "'9999-12-31'", "date", "9999-12-31"),
          new Mapping("time", "'23:59:59.999999'", "time(6)", "23:59:59.999999"),
          new Mapping(
              "timestamp(3)",
              "'2031-06-30 02:30:00.123'",
              "datetime2(3)",
              "2031-06-30 02:30:00.123"),
          new Mapping(
              "timestamptz",
              "'2031-03-30 02:30:00.123456+05:45'",
              "datetimeoffset(6)",
              "2031-03-29 20:45:00.123456 +00:00"),
          new Mapping("varchar(2)", "'😀😀'", "nvarchar(4)", "😀😀"),
          new Mapping("text", "''", "nvarchar(max)", ""),
          new Mapping("bytea", "'\\x00ff'", "varbinary(max)", "00FF"),
          new Mapping(
              "uuid",
              "'00112233-4455-6677-8899-aabbccddeeff'",
              "uniqueidentifier",
              "00112233-4455-6677-8899-AABBCCDDEEFF"),
          new Mapping("jsonb", "'{\"a\":1}'", "nvarchar(max)", "{\"a\": 1}"),
          new Mapping("int[]", "'{1,NULL}'", "nvarchar(max)", "{1,NULL}"),
          new Mapping("interval", "'1 day 2 hours'", "nvarchar(max)", "1 day 02:00:00"));

  private Database publisher;
  private Pipeline pipeline;

  /** A publisher's type and literal, and what the subscriber has for them. */
  private record Mapping(String from, String literal, String to, String value) {}

  @AfterEach
  void deleteResources() throws IOException {
    if (pipeline != null) {
      pipeline.close();
    }
  }

  @Test
  void sqlServersTypesArriveInPostgres() {
    for (Database copy : replicate(SqlServer.CDC, FROM_SQL_SERVER, Postgres.ENGINE, "dbo.t")) {
      assertThat(
              copy.rows(
                  "SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = 'dbo.t'::regclass AND attnum > 1 ORDER BY attnum"))
          .isEqualTo(FROM_SQL_SERVER.stream().map(Mapping::to).toList());
    }
  }

  @Test
  void postgresTypesArriveInSqlServer() {
    String types =
        """
        SELECT t.name + CASE
          WHEN t.name = 'decimal' THEN CONCAT('(', c.precision, ',', c.scale, ')')
          WHEN t.name LIKE '%time%' THEN CONCAT('(', c.scale, ')')
          WHEN t.name LIKE '%var%' AND c.max_length < 0 THEN '(max)'
          WHEN t.name LIKE '%var%' THEN CONCAT('(', c.max_length / 2, ')') ELSE '' END
        FROM sys.columns c JOIN sys.types t ON t.user_type_id = c.user_type_id
        WHERE c.object_id = OBJECT_ID('t') AND c.column_id > 1 ORDER BY c.column_id
        """;
    for (Database copy : replicate(Postgres.ENGINE, FROM_POSTGRES, SqlServer.CDC, "t")) {
      assertThat(copy.rows(types)).isEqualTo(FROM_POSTGRES.stream().map(Mapping::to).toList());
    }
  }

  @Test
  void everyTypeComesBackIntoItsOriginalColumn() {
    String columns =
        IntStream.range(0, FROM_SQL_SERVER.size())
            .mapToObj(i -> ", c" + i + " %s")
            .collect(joining());
    Function<Function<Mapping, String>, String> table =
        type ->
            "CREATE TABLE t (id int PRIMARY KEY"
                + columns.formatted(FROM_SQL_SERVER.stream().map(type).toArray())
                + ")";
    Database original = SqlServer.CDC.newSubscriber().run(table.apply(Mapping::from));
    publish(Postgres.ENGINE, table.apply(Mapping::to));
    Replica replica = pipeline.subscribe(original);

    // The offset is not kept.
    original.run(
        FROM_SQL_SERVER.stream()
            .map(it -> it.literal().replace("30T02:30:00.123456+05:45", "29T20:45:00.123456+00:00"))
            .collect(joining(", ", "INSERT INTO t VALUES (1, ", ")")),
        "SELECT * INTO expected FROM t",
        "DELETE FROM t");
    publisher.run(
        FROM_SQL_SERVER.stream()
            .map(it -> "'" + it.value() + "'")
            .collect(joining(", ", "INSERT INTO t VALUES (1, ", ")")));

    replica.awaitRows("SELECT * FROM t", original.rows("SELECT * FROM expected").get(0));
    assertThat(replica.check("validate", "1").path("result").asText()).isEqualTo("Match");
  }

  @Test
  void everyTypeComesBackIntoItsOriginalColumnOnPostgresAndTextThatIsTooLongStops()
      throws IOException {
    Function<Function<Mapping, String>, String> table =
        type ->
            IntStream.range(0, FROM_POSTGRES.size())
                .mapToObj(i -> ", c" + i + " " + type.apply(FROM_POSTGRES.get(i)))
                .collect(joining("", "CREATE TABLE t (id int PRIMARY KEY", ")"));
    Database first =
        Postgres.ENGINE
            .newPublisher()
            .run(
                table.apply(Mapping::from),
                FROM_POSTGRES.stream()
                    .map(Mapping::literal)
                    .collect(joining(", ", "INSERT INTO t VALUES (1, ", ")")));
    Database copy = SqlServer.CDC.newPublisher();
    Database original = Postgres.ENGINE.newSubscriber().run(table.apply(Mapping::from));
    pipeline = new Pipeline(first).tables("t");
    pipeline.subscribe(copy);
    try (Pipeline back = new Pipeline(copy).tables("t")) {
      Replica replica =
          back.replica(original)
              .set("mappings", List.of(Map.of("schema", "dbo", "toSchema", "public")))
              .save()
              .awaitReady();
      String same =
          FROM_POSTGRES.stream()
              .map(
                  it ->
                      "c"
                          + FROM_POSTGRES.indexOf(it)
                          + " = CAST("
                          + it.literal()
                          + " AS "
                          + it.from()
                          + ")")
              .collect(joining(" AND "));
      replica.awaitRows("SELECT id FROM t WHERE " + same, "1");
      assertThat(replica.check("validate", "1").path("result").asText()).isEqualTo("Match");
      copy.run("UPDATE t SET c11 = N'abc'");
      assertThat(replica.awaitReason("ValueNotCarried").message())
          .contains("(id = 1)", "too long for character varying(2)");
    }
  }

  @Test
  void timesAreRoundedAsTheOriginalColumnWouldAndStillMatch() {
    Database original =
        SqlServer.CDC
            .newSubscriber()
            .run("CREATE TABLE t (id int PRIMARY KEY, a datetime, b smalldatetime, c char(3))");
    publish(
        Postgres.ENGINE,
        "CREATE TABLE t (id int PRIMARY KEY, a timestamp(3), b timestamp(0), c varchar(3))");
    Replica replica = pipeline.subscribe(original);

    publisher.run(
        "INSERT INTO t VALUES (1, '2031-01-01 00:00:00.005', '2031-01-01 00:00:30', 'a')");

    replica.awaitRows(
        "SELECT id FROM t WHERE a = '2031-01-01T00:00:00.007' AND b = '2031-01-01T00:01:00'", "1");
    assertThat(replica.check("validate", "1").path("result").asText()).isEqualTo("Match");

    publisher.run("UPDATE t SET c = 'a '");

    assertThat(replica.awaitReason("ValueNotCarried").message())
        .contains("(id = 1)", "ends in a space");
  }

  /** Scenario 8. */
  @Test
  void seventhDigitIsCutAndNeverRoundedIntoTheNextYear() {
    SqlServer.CDC.require(Capability.SEVENTH_DIGIT);
    replicate(
        SqlServer.CDC,
        List.of(
            new Mapping(
                "datetime2(7)", "'9999-12-31T23:59:59.9999999'", "", "9999-12-31 23:59:59.999999")),
        Postgres.ENGINE,
        "dbo.t");
  }

  @ParameterizedTest
  @CsvSource({
    "float8, NaN",
    "numeric, 0.12345678901",
    "timestamp, infinity",
    "date, 0044-03-15 BC"
  })
  void valueThatCannotBeCarriedStopsTheStreamAndIsNamed(String type, String value) {
    publish(Postgres.ENGINE, "CREATE TABLE t (id int PRIMARY KEY, v " + type + ")");
    Replica replica = pipeline.subscribe(SqlServer.CDC.newSubscriber());

    publisher.run("INSERT INTO t VALUES (1, NULL)", "INSERT INTO t VALUES (2, '" + value + "')");

    assertThat(replica.awaitReason("ValueNotCarried").message())
        .contains(value, "column v of public.t (id = 2)");
    assertThat(replica.database().rows("SELECT id FROM t")).containsExactly("1");
  }

  @Test
  void keysThatDifferOnlyInCaseAndRepeatedNullsStayApartInSqlServer() {
    publish(Postgres.ENGINE, "CREATE TABLE t (id text PRIMARY KEY, code int UNIQUE)");
    Replica replica = pipeline.subscribe(SqlServer.CDC.newSubscriber());

    publisher.run("INSERT INTO t VALUES ('a', NULL), ('A', NULL), ('á', NULL)");
    Await.until(() -> assertThat(replica.database().number("SELECT count(*) FROM t")).isEqualTo(3));
    publisher.run("UPDATE t SET code = 1 WHERE id = 'A'");

    Await.until(
        () ->
            assertThat(replica.database().rows("SELECT * FROM t"))
                .containsExactlyInAnyOrder("a,null", "A,1", "á,null"));
  }

  /** Scenario 10. */
  @Test
  void namesThatCollideInPostgresAreRefusedUpFront() {
    SqlServer.CDC.require(Capability.LONG_NAMES);
    String stem = "x".repeat(63);
    publish(
        SqlServer.CDC, "CREATE TABLE t (id int PRIMARY KEY, " + stem + "a int, " + stem + "b int)");
    Replica replica = pipeline.replica(Postgres.ENGINE.newSubscriber()).save();

    assertThat(replica.awaitReason("NameClash").message()).contains(stem + "a", stem + "b", "63");
    assertThat(replica.database().rows("SELECT to_regclass('dbo.t')")).containsExactly("null");
  }

  @Test
  void columnsFollowAndRowsAreRepairedFromPostgresToSqlServer() {
    publish(Postgres.ENGINE, "CREATE TABLE t (id int PRIMARY KEY, a varchar(1), gone int)");
    Replica replica = pipeline.subscribe(SqlServer.CDC.newSubscriber());

    publisher.run(
        "INSERT INTO t VALUES (1, 'a', 1)",
        "ALTER TABLE t ADD tier int DEFAULT 3",
        "INSERT INTO t VALUES (2, 'b', 2, 9)",
        "ALTER TABLE t DROP gone, ALTER a TYPE varchar(5)",
        "ALTER TABLE t RENAME a TO b",
        "INSERT INTO t VALUES (3, 'abcde', 4)");
    replica.awaitRows("SELECT id, b, tier FROM t", "1,a,3", "2,b,9", "3,abcde,4");

    replica.database().run("UPDATE t SET b = 'A' WHERE id = 1");
    assertThat(replica.check("repair", "1").path("repairedRows").asInt()).isEqualTo(1);
    replica.awaitRows("SELECT b FROM t WHERE id = 1", "a");
  }

  @Test
  void partitionsAreTruncatedAttachedAndDroppedFromPostgresToSqlServer() {
    publish(Postgres.ENGINE, "CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id)");
    publisher.run(
        "CREATE TABLE t0 PARTITION OF t FOR VALUES FROM (0) TO (10)",
        "CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (10) TO (20)",
        "INSERT INTO t VALUES (1), (11)");
    Replica replica = pipeline.subscribe(SqlServer.CDC.newSubscriber());

    publisher.run("TRUNCATE t0", "INSERT INTO t VALUES (2)");
    replica.awaitRows("SELECT id FROM t", "2", "11");
    publisher.transaction(
        "CREATE TABLE t2 (LIKE t)",
        "INSERT INTO t2 VALUES (21)",
        "ALTER TABLE t ATTACH PARTITION t2 FOR VALUES FROM (20) TO (30)",
        "DROP TABLE t1");

    replica.awaitRows("SELECT id FROM t", "2", "21").awaitReady();
  }

  private void publish(TestEngine engine, String table) {
    publisher = engine.newPublisher().run(table);
    pipeline = new Pipeline(publisher).tables("t");
  }

  /** Each row has all the values or all NULLs. Returns a streamed copy and a loaded one. */
  private List<Database> replicate(
      TestEngine from, List<Mapping> mappings, TestEngine to, String table) {
    List<Sample> samples = mappings.stream().map(it -> Sample.of(it.from(), it.literal())).toList();
    String values = mappings.stream().map(Mapping::value).collect(joining(","));
    String nulls = String.join(",", Collections.nCopies(mappings.size(), "null"));
    Consumer<Replica> compare =
        replica -> {
          List<String> expected =
              publisher
                  .rows("SELECT id, CASE WHEN c0 IS NULL THEN 0 ELSE 1 END FROM t ORDER BY id")
                  .stream()
                  .map(
                      row ->
                          row.substring(0, row.length() - 1) + (row.endsWith("1") ? values : nulls))
                  .toList();
          Await.until(
              () ->
                  assertThat(inUtc(replica.database(), "SELECT * FROM " + table + " ORDER BY id"))
                      .as(replica.status().message())
                      .isEqualTo(expected));
        };
    publish(from, "CREATE TABLE t (id int PRIMARY KEY, " + Sample.columns(samples) + ")");
    Replica streamed = pipeline.subscribe(to.newSubscriber());
    publisher.transactions(Sample.transactions("t", samples), () -> compare.accept(streamed));
    Replica loaded = pipeline.subscribe(to.newSubscriber());
    compare.accept(loaded);
    assertThat(streamed.check("validate", "1").path("result").asText())
        .as("each value counts as equal to its copy")
        .isEqualTo("Match");
    return List.of(streamed.database(), loaded.database());
  }

  private static List<String> inUtc(Database database, String query) throws SQLException {
    try (Connection connection = database.connect()) {
      if (database.engine() == Postgres.ENGINE) {
        Database.run(connection, "SET TimeZone = UTC");
      }
      return Database.rows(connection, query);
    }
  }
}
