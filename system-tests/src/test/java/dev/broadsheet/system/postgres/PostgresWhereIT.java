package dev.broadsheet.system.postgres;

import static dev.broadsheet.system.harness.RandomFilters.Family.BOOLEAN;
import static dev.broadsheet.system.harness.RandomFilters.Family.DAY;
import static dev.broadsheet.system.harness.RandomFilters.Family.INTEGER;
import static dev.broadsheet.system.harness.RandomFilters.Family.NUMBER;
import static dev.broadsheet.system.harness.RandomFilters.Family.OTHER;
import static dev.broadsheet.system.harness.RandomFilters.Family.TEXT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.broadsheet.system.contract.WhereContract;
import dev.broadsheet.system.harness.RandomFilters.Sample;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PostgresWhereIT extends WhereContract {
  private static final String WORDS =
      "'eu'|'EU'|'Eu '|'ab'|'ab '|'Beta'|'alpha'|'é'|'e\u0301'|'É'|'ß'|'ss'|'İ'|'z'|''|'a%b'|'a\\b'|'😀'|'10'|'9'|'it''s?'";
  private static final String NEAR_WORDS =
      "'a'|'m'|'E'|'i'|'SS'|N'eu'|N'ab '|N'Eu'|'longer than any column'";
  private static final String MOMENTS =
      "'2031-03-30 02:30:00'|'2031-03-30 02:30:00.5'|'2031-03-30'|'0044-03-15 BC'|'infinity'|'-infinity'|'12031-01-01'";
  private static final String NEAR_MOMENTS =
      "'2031-03-30T02:30'|'2031-03-30 02:30:00.4999999'|'2031-03-29 24:00'|'20310330'";

  PostgresWhereIT() {
    super(Postgres.ENGINE);
  }

  @Override
  protected String[] settings() {
    return new String[] {"SET TimeZone = 'UTC'"};
  }

  @Override
  protected List<Sample> columns() {
    publisher.run(
        "CREATE EXTENSION citext",
        "CREATE COLLATION caseless (provider = icu, locale = 'und-u-ks-level2', deterministic = false)",
        "CREATE COLLATION numbers (provider = icu, locale = 'en-u-kn-true')",
        "CREATE TYPE mood AS ENUM ('sad', 'ok', 'Happy')",
        "CREATE TYPE pair AS (a int, b citext)",
        "CREATE DOMAIN temper AS mood",
        "CREATE DOMAIN code AS citext",
        "CREATE DOMAIN label AS varchar(9) COLLATE caseless",
        "CREATE DOMAIN plain AS text",
        "CREATE DOMAIN small AS int CHECK (VALUE < 100)",
        "CREATE DOMAIN price AS numeric(5, 2)",
        "CREATE DOMAIN flag AS boolean",
        "CREATE DOMAIN day AS date");
    return Stream.concat(
            Stream.of(
                    "text",
                    "text COLLATE \"C\"",
                    "text COLLATE \"en-x-icu\"",
                    "varchar(9) COLLATE \"tr-x-icu\"",
                    "text COLLATE caseless",
                    "varchar(9) COLLATE numbers",
                    "varchar(9)",
                    "char(6)",
                    "char(6) COLLATE caseless",
                    "citext",
                    "code",
                    "label",
                    "plain",
                    "name")
                .map(it -> Sample.of(it, TEXT, WORDS, NEAR_WORDS)),
            otherColumns())
        .toList();
  }

  private static Stream<Sample> otherColumns() {
    return Stream.of(
        Sample.of("smallint", INTEGER, "0|1|-1|7|-32768", "1.5|1.0|'7'|99999999999"),
        Sample.of(
            "bigint",
            INTEGER,
            "0|-3|9007199254740993|9223372036854775807",
            "9007199254740992|9223372036854775808|-2.5"),
        Sample.of("small", INTEGER, "0|9|10|-4", "1000|9.5|'10'"),
        Sample.of(
            "numeric",
            NUMBER,
            "0|1.50|0.1|-0.000001|'NaN'|'Infinity'|'-Infinity'|16777217",
            "1.5|'1.500'|'1e1'"),
        Sample.of("numeric(5, 2)", NUMBER, "0|1.5|1.51|0.1|'NaN'", "1.505|'1.505'|100000"),
        Sample.of("numeric(5, -1)", NUMBER, "0|10|20", "15|'14'"),
        Sample.of("price", NUMBER, "0|1.5|10|9", "1.505|'1.5'"),
        Sample.of("real", NUMBER, "0|0.1|1.5|16777216|'-0'|'NaN'|'Infinity'", "'0.1'|16777217"),
        Sample.of(
            "float8",
            NUMBER,
            "0|0.1|0.30000000000000004|9007199254740992|'1e-300'|'NaN'",
            "0.3|9007199254740993"),
        Sample.of("money", OTHER, "'1.50'|'-2'|'1000'|'999.99'", "'$1,000.00'|'1.499'"),
        Sample.of("boolean", BOOLEAN, "TRUE|FALSE", "'t'|'no'|'0'"),
        Sample.of("flag", BOOLEAN, "TRUE|FALSE", "'true'"),
        Sample.of("date", DAY, MOMENTS, NEAR_MOMENTS),
        Sample.of("day", DAY, MOMENTS, NEAR_MOMENTS),
        Sample.of("timestamp", DAY, MOMENTS, NEAR_MOMENTS),
        Sample.of("timestamp(0)", DAY, MOMENTS, NEAR_MOMENTS),
        Sample.of(
            "timestamptz",
            DAY,
            MOMENTS + "|'2031-03-30 08:15:00+05:45'",
            NEAR_MOMENTS + "|'2031-03-30T02:30Z'|'2031-03-29 23:30-03'"),
        Sample.of(
            "time",
            OTHER,
            "'00:00'|'02:30'|'02:30:00.000001'|'24:00'",
            "'02:30:00.0000004'|'23:59:60'"),
        Sample.of("timetz", OTHER, "'02:30+01'|'01:30+00'|'23:00-05'", "'01:30'"),
        Sample.of(
            "interval", OTHER, "'1 day'|'24 hours'|'1 mon'|'-90 minutes'", "'30 days'|'PT1H'"),
        Sample.of(
            "uuid",
            OTHER,
            "'00000000-0000-0000-0000-0000000000ff'|'ff000000-0000-0000-0000-000000000000'|'80000000-0000-0000-7fff-000000000001'|'000000ff-0000-0000-8000-000000000001'",
            "'FF000000-0000-0000-0000-000000000000'|'{000000000000000000000000000000ff}'"),
        Sample.of("mood", OTHER, "'sad'|'ok'|'Happy'", "'happy'"),
        Sample.of("temper", OTHER, "'sad'|'ok'|'Happy'", "'ok'"),
        Sample.of("pair", OTHER, "'(1,a)'|'(1,A)'|'(,)'|'(2,)'", "'(1,b)'"),
        Sample.of("citext[]", OTHER, "'{a,B}'|'{A,b}'|'{}'|'{NULL}'", "'{a}'"),
        Sample.of("int4range", OTHER, "'[1,3)'|'empty'|'(,5]'", "'[1,2]'"),
        Sample.of("inet", OTHER, "'192.0.2.9'|'192.0.2.10'|'192.0.2.0/24'", "'192.0.2.9/32'"),
        Sample.of("jsonb", OTHER, "'1.0'|'[1, 2]'|'null'|'{\"a\": 1}'", "'1'|'[1,2]'"),
        Sample.of("bit(3)", OTHER, "'101'|'010'", "'10'"));
  }

  @Test
  void typeThatPostgresCannotCompareWithALiteralIsComparedAsNearlyAsItCanBe() {
    publisher.run(
        "CREATE TYPE mood AS ENUM ('sad', 'ok')",
        "CREATE DOMAIN temper AS mood",
        "CREATE TYPE pair AS (a int, b int)",
        "CREATE TABLE t (id int PRIMARY KEY, j json, m temper, p pair)",
        "INSERT INTO t VALUES (1, '[1]', 'sad', '(1,2)'), (2, '[ 1]', 'ok', '(2,1)')");
    read();

    assertThat(
            List.of(
                "j = '[1]'",
                "m < 'ok'",
                "m LIKE 's%'",
                "UPPER(m) = 'SAD'",
                "p = '(1,2)'",
                "p IN ('(1,2)', '(3,3)')"))
        .allSatisfy(it -> assertThat(selected(it)).as(it).containsExactly("1"));
  }

  @Test
  void oldValueIsJudgedThoughItsDomainNoLongerAllowsIt() {
    publisher.run(
        "CREATE DOMAIN small AS int",
        "CREATE TABLE t (id int PRIMARY KEY, v small)",
        "INSERT INTO t VALUES (1, 500), (2, 5), (3, NULL)");
    read();
    publisher.run(
        "DELETE FROM t",
        "ALTER DOMAIN small ADD CHECK (VALUE < 100)",
        "ALTER DOMAIN small SET NOT NULL");

    assertThat(selected("v > 10")).containsExactly("1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"ja_JP.UTF-8 | 1,500", "de_DE.UTF-8 | 1.500,00"})
  void moneyIsReadUnderTheDatabasesLocale(String locale, String written)
      throws IOException, InterruptedException {
    try (PostgresServer server = new PostgresServer(Map.of())) {
      server.addLocales(locale);
      publisher = server.newDatabase();
      publisher.run(
          "ALTER DATABASE "
              + publisher.secret().get("database")
              + " SET lc_monetary = '"
              + locale
              + "'");
      publisher.run(
          "CREATE TABLE t (id int PRIMARY KEY, m money, list money[])",
          "INSERT INTO t SELECT n, n::money, ARRAY[n::money] FROM unnest(ARRAY[15, 1500, 150000]) n");
      read();

      assertThat(List.of("m = '" + written + "'", "m BETWEEN 1499 AND '1501'", "list = '{1500}'"))
          .allSatisfy(it -> assertThat(selected(it)).as(it).containsExactly("1500"));
    }
  }

  @Test
  void textThatIsNotUtf8IsJudgedAsItIsStored() throws IOException {
    try (PostgresServer server = new PostgresServer(Map.of())) {
      server
          .database("postgres")
          .run("CREATE DATABASE bytes ENCODING 'SQL_ASCII' TEMPLATE template0");
      publisher =
          server
              .database("bytes")
              .run(
                  "CREATE TABLE t (id int PRIMARY KEY, v text)",
                  "INSERT INTO t VALUES (1, E'caf\\xE9'), (2, 'café'), (3, 'tea')");
      read();

      assertThat(selected("v LIKE 'caf_'")).containsExactly("1");
      assertThat(selected("v LIKE 'café%'")).containsExactly("2");
    }
  }

  @Test
  void columnThatIsGoneIsJudgedAsItWasLastSeenAndNeverGuessedAt() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, seen text COLLATE \"en-x-icu\", unseen text)",
        "INSERT INTO t VALUES (1, 'Beta', 'x'), (2, 'Zeta', 'y')");
    read();
    selected("seen = 'x'");
    publisher.run("DROP TABLE t");

    assertThat(selected("seen BETWEEN 'a' AND 'm'")).containsExactly("1");
    assertThatThrownBy(() -> selected("unseen = 'x'")).hasMessageContaining("gone");
  }

  @Test
  void filterWithNoLastingAnswerIsRefusedBeforeAnyRow() {
    publisher.run(
        "CREATE TYPE mood AS ENUM ('sad')",
        "CREATE DOMAIN day AS date",
        "CREATE TABLE t (id int PRIMARY KEY, m mood, d day, r daterange, a text COLLATE \"C\", b text COLLATE \"POSIX\")");
    read();

    assertThatThrownBy(() -> selected("id = 'ten'"))
        .hasMessageContainingAll("refused by the publisher", "ten");
    assertThatThrownBy(() -> selected("m = 'glad'"))
        .hasMessageContainingAll("refused by the publisher", "glad");
    assertThatThrownBy(() -> selected("a < b")).hasMessageContaining("collation");
    assertThatThrownBy(() -> selected("d < 'today'")).hasMessageContaining("another time");
    assertThatThrownBy(() -> selected("r = '[today,)'")).hasMessageContaining("another time");
    assertThatThrownBy(() -> selected("d < '01/02/2031'")).hasMessageContaining("ISO 8601");
    assertThatThrownBy(() -> selected("a < '\0'")).hasMessageContaining("NUL");
  }
}
