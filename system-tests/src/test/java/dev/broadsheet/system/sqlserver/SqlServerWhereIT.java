package dev.broadsheet.system.sqlserver;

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
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SqlServerWhereIT extends WhereContract {
  private static final String WORDS =
      "'eu'|'EU'|'Eu '|'ab'|'ab '|'Beta'|'alpha'|N'é'|N'É'|N'ß'|'ss'|'z'|''|'a%b'|'a\\b'|'a-b'|'10'|'9'|'it''s?'";
  private static final String NEAR_WORDS =
      "'a'|'m'|'E'|'é'|N'eu'|N'ab '|N'Ж'|'Ж'|'longer than any column'";
  private static final String MOMENTS =
      "'2031-03-30T02:30:00'|'2031-03-30T02:30:00.003'|'2031-03-30T02:30:29.997'|'2031-03-30T02:31:00'|'20310330'|'19000101'";
  private static final String NEAR_MOMENTS =
      "'2031-03-30T02:30:00.002'|'2031-03-30T02:30:45'|'2031-03-29T23:59:59.999'|'2031-03-30 02:30'";

  SqlServerWhereIT() {
    super(SqlServer.DIFF);
  }

  /** In a CASE, Babelfish makes = of a LIKE without wildcards, and so ignores trailing spaces. */
  @Override
  protected boolean hasOneAnswer(String predicate) {
    return Server.get().babelfish().isEmpty() || !predicate.endsWith("LIKE 'ab'");
  }

  @Override
  protected List<Sample> columns() {
    return Stream.of(
            Stream.of(
                    "varchar(9)",
                    "char(6)",
                    "varchar(max)",
                    "varchar(9) COLLATE Latin1_General_CS_AS",
                    "varchar(9) COLLATE Latin1_General_CI_AI")
                .map(it -> Sample.of(it, TEXT, WORDS, NEAR_WORDS)),
            Stream.of(
                    "nvarchar(9)",
                    "nchar(6)",
                    "nvarchar(max)",
                    "nvarchar(9) COLLATE Turkish_CI_AS",
                    "nvarchar(9) COLLATE Latin1_General_BIN2")
                .map(it -> Sample.of(it, TEXT, WORDS + "|N'İ'|N'ж'", NEAR_WORDS + "|N'i'")),
            Stream.of(
                Sample.of("varchar(9)", OTHER, "'1'|'01'|'10'|'9'", "1|9|9.5"),
                Sample.of("tinyint", INTEGER, "0|1|7|255", "1.5|1.0|'7'|256|-1"),
                Sample.of(
                    "bigint",
                    INTEGER,
                    "0|-3|9007199254740993|9223372036854775807",
                    "9007199254740992|-2.5"),
                Sample.of("decimal(5, 2)", NUMBER, "0|1.5|1.51|0.1", "1.505|'1.505'|'1.5'|100000"),
                Sample.of("money", NUMBER, "0|1.5|0.0001|-2", "0.00005|'0.00005'|'1.50'"),
                Sample.of("real", NUMBER, "0|0.1|1.5|16777216", "'0.1'|16777217"),
                Sample.of(
                    "float",
                    NUMBER,
                    "0|0.1|0.30000000000000004|9007199254740992",
                    "0.3|9007199254740993"),
                Sample.of("bit", BOOLEAN, "0|1", "'true'|'0'|2"),
                Sample.of("date", DAY, "'2031-03-30'|'2031-03-29'|'19000101'", MOMENTS),
                Sample.of("datetime", DAY, MOMENTS, NEAR_MOMENTS),
                Sample.of("smalldatetime", DAY, MOMENTS, NEAR_MOMENTS),
                Sample.of("datetime2(0)", DAY, MOMENTS, NEAR_MOMENTS),
                Sample.of("datetime2(6)", DAY, MOMENTS, NEAR_MOMENTS),
                Sample.of(
                    "datetimeoffset(3)",
                    DAY,
                    MOMENTS + "|'2031-03-30T08:15:00+05:45'",
                    NEAR_MOMENTS + "|'2031-03-30T02:30:00Z'"),
                Sample.of("time(3)", OTHER, "'00:00'|'02:30'|'02:30:00.001'", "'02:30:00.0006'"),
                Sample.of(
                    "uniqueidentifier",
                    OTHER,
                    "'00000000-0000-0000-0000-0000000000ff'|'ff000000-0000-0000-0000-000000000000'|'80000000-0000-0000-7fff-000000000001'|'000000ff-0000-0000-8000-000000000001'",
                    "'FF000000-0000-0000-0000-000000000000'")))
        .flatMap(it -> it)
        .toList();
  }

  @Test
  void rowThatWouldFailTheUsersOwnQueryDoesNotStopAFilter() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, code varchar(20), note text)",
        "INSERT INTO t VALUES (1, '01', 'a'), (2, 'one', 'b'), (3, '10000000000', 'c')");
    read();

    assertThat(selected("code = 1")).containsExactly("1");
    assertThat(selected("code <= 9 AND id <> 2")).containsExactly("1");
    assertThat(selected("code < 9.5 AND id <> 2")).containsExactly("1");
    assertThat(selected("note = 'b'")).containsExactly("2");
  }

  @Test
  void literalThatIsNoValueOfItsColumnIsRefusedBeforeAnyRow() {
    publisher.run("CREATE TABLE t (id int PRIMARY KEY, u uniqueidentifier)");
    read();

    assertThatThrownBy(() -> selected("id = 'ten'"))
        .hasMessageContaining("refused by the publisher");
    assertThatThrownBy(() -> selected("u > 'x'")).hasMessageContaining("refused by the publisher");
  }
}
