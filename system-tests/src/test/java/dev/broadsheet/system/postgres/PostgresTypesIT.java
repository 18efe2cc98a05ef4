package dev.broadsheet.system.postgres;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.broadsheet.system.contract.Contract;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Replica;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every type arrives exactly by each path: snapshot, insert, update, and as a keyless match. */
class PostgresTypesIT extends Contract {
  private static final String[] TYPES = {
    "CREATE SCHEMA kinds",
    "CREATE TYPE kinds.mood AS ENUM ('sad', 'it''s \\ ok', 'happy')",
    "CREATE DOMAIN kinds.positive AS numeric(6, 2) DEFAULT 1 CHECK (VALUE > 0)",
    "CREATE DOMAIN kinds.blob AS bytea",
    "CREATE DOMAIN kinds.temper AS kinds.mood",
    "CREATE TYPE kinds.span AS RANGE (subtype = float8, multirange_type_name = kinds.spans)",
    "CREATE COLLATION kinds.plain (provider = libc, locale = 'C')",
    "CREATE TYPE kinds.address AS (street text COLLATE kinds.plain, moods kinds.mood[], rent kinds.positive)",
    "CREATE EXTENSION citext",
    "CREATE EXTENSION hstore SCHEMA kinds"
  };

  /** A type, then values as SQL literals. */
  private static final String[][] SAMPLES = {
    {"boolean", "true", "false"},
    {"smallint", "-32768", "32767"},
    {"bigint", "-9223372036854775808", "9223372036854775807"},
    {"real", "'NaN'", "'-0'", "1.1754944e-38", "'Infinity'", "16777217"},
    {"double precision", "5e-324", "'-Infinity'", "0.1", "1.7976931348623157e308"},
    {"numeric", "'NaN'", "1.000", "1.0", "'1e-200'", "'Infinity'"},
    {"numeric(5, -2)", "1234500"},
    {"money", "'92233720368547758.07'", "'-0.01'"},
    {
      "text",
      "''",
      "E'tab\\t nl\\n cr\\r \\\\ \\\\N \\b\\f\\013 \"q\" ''s'",
      "'\\N'",
      "'\\.'",
      "'größe 😀 '",
      "'NULL'"
    },
    {"varchar(4)", "'ab  '"},
    {"char(4)", "'ab'", "''"},
    {"bpchar", "'pad  '"},
    {"\"char\"", "'x'", "'\\351'"},
    {"name", "'a name'"},
    {"text COLLATE \"C\"", "'c'"},
    {"bytea", "''", "'\\x00ff5c0a09'"},
    {"date", "'infinity'", "'0044-03-15 BC'", "'2031-03-04'"},
    {"time", "'24:00'", "'02:30:00.123456'"},
    {"timetz", "'02:30+05:45'"},
    {"timestamp", "'2031-03-30 02:30:00.123456'", "'-infinity'", "'294276-12-31'"},
    {"timestamptz(3)", "'1883-11-18 12:00-04:56:02'", "'2031-10-26 02:30+02'"},
    {
      "interval",
      "'-1 year +2 mons -3 days 04:05:06.000007'",
      "'-1 day -02:00'",
      "'24 hours'",
      "'1 day'"
    },
    {"interval day to second(2)", "'1 day 00:00:00.25'"},
    {"uuid", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'"},
    {"bit(3)", "B'101'"},
    {"bit varying", "B''", "B'0000001'"},
    {"inet", "'192.0.2.1'", "'2001:db8::1/64'"},
    {"cidr", "'192.0.2.0/24'"},
    {"macaddr8", "'08:00:2b:01:02:03:04:05'"},
    {"json", "'{ \"a\" : 1,  \"a\": \"\\u0000\" }'", "'null'"},
    {"jsonb", "'{\"n\": 1.50, \"s\": \"\\\\\"}'"},
    {"jsonpath", "'$.a ? (@ > 1)'"},
    {"xml", "'text <b a=\"1\"/> more'"},
    {"tsvector", "'a:1A ''b c'':2'"},
    {"tsquery", "'a & !b:*'"},
    {"point", "'(0.1,1e-300)'"},
    {"box", "'((0,0),(1,4))'", "'((0,0),(2,2))'"},
    {"circle", "'<(1,2),3>'"},
    {"line", "'{1,2,3}'"},
    {"lseg", "'[(0,0),(1,1)]'"},
    {"path", "'[(0,0),(1,1)]'"},
    {"polygon", "'((0,0),(1,1),(1,0))'"},
    {"pg_lsn", "'FFFFFFFF/0'"},
    {"oid", "4294967295"},
    {"regtype", "'kinds.mood'"},
    {"int[]", "'{}'", "'[0:1][5:5]={{1},{NULL}}'"},
    {"text[]", "ARRAY['NULL', NULL, '', 'a,\"b\\']"},
    {"bytea[]", "ARRAY['\\x00'::bytea]"},
    {"varchar(3)[]", "'{abc}'"},
    {"int4range", "'empty'", "'(,5]'"},
    {"tstzrange", "'[2031-01-01 00:00+01,infinity)'"},
    {"datemultirange", "'{[2031-01-01,2031-02-01), [2031-03-01,)}'"},
    {"kinds.mood", "'it''s \\ ok'"},
    {"kinds.mood[]", "'{sad,happy}'"},
    {"kinds.positive", "12.50"},
    {"kinds.positive[]", "'{1.25}'"},
    {"kinds.blob", "'\\x01'"},
    {"kinds.span", "'[0.1,0.30000000000000004)'"},
    {"kinds.spans", "'{[1,2),[3,4)}'"},
    {"kinds.address", "ROW('a \"b\", (c)', '{sad}', 3)", "ROW(NULL, NULL, NULL)"},
    {"kinds.address[]", "ARRAY[ROW('', '{}', 1)::kinds.address]"},
    {"citext", "'MiXed'"},
    {"kinds.hstore", "'a=>NULL, \"b c\"=>\"\\\\\"'"},
  };

  private static final int ROWS = 7;

  PostgresTypesIT() {
    super(Postgres.ENGINE);
  }

  @Test
  void everyTypeArrivesExactly() {
    String columns =
        IntStream.range(0, SAMPLES.length)
            .mapToObj(i -> "c" + i + " " + SAMPLES[i][0])
            .collect(joining(", "));
    publisher
        .run(TYPES)
        .run(
            "CREATE TABLE keyed (id int PRIMARY KEY, " + columns + ")",
            "CREATE TABLE keyless (id int, " + columns + ")");
    engine.allowKeyless(publisher, "keyless");
    Replica replica = pipeline.tables("keyed", "keyless").subscribe(subscriber);

    forEachRow(
        (table, row) -> "INSERT INTO " + table + " VALUES (" + row + ", " + values(row) + ")");
    Database copied = awaitSameBothWays(replica).get(1);
    assertThat(replica.check("validate", "1").path("result").asText()).isEqualTo("Match");

    String names = IntStream.range(0, SAMPLES.length).mapToObj(i -> "c" + i).collect(joining(", "));
    forEachRow(
        (table, row) ->
            "UPDATE "
                + table
                + " SET ("
                + names
                + ") = ("
                + values(row + 1)
                + ") WHERE id = "
                + row);
    replica.awaitSame();
    publisher.run("DELETE FROM keyed WHERE id > 0", "DELETE FROM keyless WHERE id > 0");
    replica.awaitSame();

    String shape =
        "SELECT attname, format_type(atttypid, atttypmod), attcollation::regcollation FROM pg_attribute"
            + " WHERE attrelid = 'keyed'::regclass AND attnum > 0 ORDER BY attnum";
    assertThat(copied.rows(shape)).isEqualTo(publisher.rows(shape));
    assertThatThrownBy(() -> copied.run("SELECT (-1)::kinds.positive"))
        .hasMessageContaining("check constraint");
  }

  @Test
  void keysOfAnyTypeFindTheirRow() {
    publisher
        .run(TYPES)
        .run(
            "CREATE TABLE t (a citext, b bytea, c numeric, d kinds.temper, e kinds.address, f int[], g char(3), h kinds.positive,"
                + " v int, PRIMARY KEY (a, b, c, d, e, f, g, h))",
            "INSERT INTO t VALUES ('Ab', '\\x00', 1.0, 'sad', ROW('x', NULL, 1), '{1}', 'g', 2, 0)");
    Replica replica = pipeline.tables("t").subscribe(subscriber);

    for (String change : List.of("v = 1", "a = 'aB', c = 1.00", "b = '\\x01', d = 'happy'")) {
      publisher.run("UPDATE t SET " + change);
      replica.awaitSame();
    }
    publisher.run("DELETE FROM t");
    replica.awaitSame();
  }

  @Test
  void keylessRowsThatCompareEqualButDifferAreToldApart() {
    publisher.run(
        "CREATE TABLE t (n numeric)", "INSERT INTO t VALUES (1.0), (1.00), (1.000), (1.00)");
    engine.allowKeyless(publisher, "t");
    Replica replica = pipeline.tables("t").subscribe(subscriber);

    publisher.run("DELETE FROM t WHERE scale(n) = 2");

    assertThat(replica.awaitSame().database().rows("SELECT n::text FROM t"))
        .containsExactlyInAnyOrder("1.0", "1.000");
  }

  @ParameterizedTest
  @ValueSource(strings = {"t", "other"})
  void typeOfTheSameNameAndAnotherShapeIsRefused(String existingTable) {
    publisher.run(
        "CREATE DOMAIN price AS numeric(8, 4)", "CREATE TABLE t (id int PRIMARY KEY, p price)");
    subscriber.run(
        "CREATE DOMAIN price AS numeric(8, 2)",
        "CREATE TABLE " + existingTable + " (id int PRIMARY KEY, p price)");

    assertThat(
            pipeline.tables("t").replica(subscriber).save().awaitReason("TypeMismatch").message())
        .contains("numeric(8,4)");
  }

  @Test
  void rowsLargerThanAFrameArrive() {
    publisher.run("CREATE TABLE big (id int PRIMARY KEY, b bytea, t text)");
    Replica replica = pipeline.tables("big").subscribe(subscriber);
    String noise =
        "(SELECT string_agg(sha256(n::text::bytea), '') FROM generate_series(1, 100000) n)";

    publisher.run("INSERT INTO big VALUES (1, " + noise + ", repeat('é', 9000000))");
    replica.awaitSame();
    publisher.run("UPDATE big SET t = t || 'x'");
    awaitSameBothWays(replica);
  }

  private void forEachRow(BiFunction<String, Integer, String> statement) {
    for (String table : List.of("keyed", "keyless")) {
      publisher.transaction(
          IntStream.range(0, ROWS)
              .mapToObj(row -> statement.apply(table, row))
              .toArray(String[]::new));
    }
  }

  /** Each column goes through its samples and then NULL. */
  private static String values(int row) {
    return Arrays.stream(SAMPLES)
        .map(sample -> (row + 1) % sample.length == 0 ? "NULL" : sample[(row + 1) % sample.length])
        .collect(joining(", "));
  }
}
