package dev.broadsheet.engine.filter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.filter.Filter;
import dev.broadsheet.model.filter.Selection;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TypeKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What is decided without the publisher, and what is not. WhereContract compares both with real
 * servers.
 */
class FilterTest {
  private static final Table TABLE =
      new Table(
          "postgresql",
          new TableName("s", "t"),
          List.of(
              column("Id", TypeKind.INTEGER, "int", 0),
              column("name", TypeKind.TEXT, "text", 0),
              column("guid", TypeKind.UUID, "uuid", 0),
              column("price", TypeKind.DECIMAL, "numeric(9,2)", 2),
              column("at", TypeKind.TIMESTAMP_WITH_OFFSET, "timestamptz", 6),
              column("on", TypeKind.BOOLEAN, "bit", 0),
              column("no value", TypeKind.INTEGER, "int", 0),
              column("r", TypeKind.FLOAT, "real", 0),
              column("bytes", TypeKind.BINARY, "bytea", 0)),
          List.of(0),
          List.of(),
          List.of());
  private static final Row ROW =
      row(
          "10",
          "Größe's 😀",
          "0a000000-0000-0000-0000-00000000000b",
          "1.50",
          "2031-01-01 01:00:00+02",
          "t",
          null,
          "0.1",
          "x");

  private final ScriptedServer server = new ScriptedServer();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      id > 9 AND "Id" < 11 AND [Id] = '10'          | true
      id BETWEEN 1 AND 9 OR id IN (11, 12)          | false
      id % 4 = 2 AND 5 <= id AND id != 3            | true
      id = 10 OR id = 1 AND id = 2                  | true
      NOT id = 10 OR price <> 1.5                   | false
      name = 'Größe''s 😀'                           | true
      name IN ('größe''s 😀', 'Größe''s 😀 ')          | false
      guid = '0A000000-0000-0000-0000-00000000000B' | true
      at < '2031-01-01' AND at = '2030-12-31T23:00Z' | true
      at > '0044-03-15 BC' AND bytes IS NOT NULL    | true
      on AND on = 1 AND on <> FALSE                 | true
      [no value] = 1 OR [no value] <> id            | false
      NOT ([no value] = 1 AND id = 10)              | false
      NOT ([no value] = 1 AND id = 11)              | true
      [no value] NOT IN (1) OR [no value] IS NOT NULL | false
      [no value] IS NULL                            | true
      id = 10 OR name LIKE 'x%'                     | true
      r > 0 AND id = 11                             | false
      """)
  void whatIsCertainIsDecidedWithoutAsking(String filter, boolean selected) {
    server.equalAsBytes = true;

    assertThat(selects(filter)).isEqualTo(selected);
    assertThat(server.queries).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "name < 'a'",
        "name = N'a'",
        "lower(name) = 'a'",
        "name LIKE 'a'",
        "name = name",
        "r = 0.1",
        "price = '1.505'",
        "guid > '0a000000-0000-0000-0000-00000000000b'",
        "at < '2031-01-01 00:00:00.001'",
        "on = 2"
      })
  void whatServersMayDifferOnIsAsked(String filter) {
    server.equalAsBytes = true;

    selects(filter);

    assertThat(server.queries).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      id = 1; DROP TABLE t     | at character 7, where it has ;
      id = 1 -- or not         | at character 8
      id IN (SELECT 1)         | where it has SELECT
      id = NULL                | where it has NULL
      name = 'open             | a column or a value
      (id = 1                  | needs ) at its end
      at > now()               | only functions
      "id" = 1                 | uses id
      at > '2031-02-30'        | with the type timestamptz
      at > 'now'               | ISO 8601
      at > '01/02/2031'        | ISO 8601
      id = name                | compares the types
      bytes = 'x'              | cannot use = on the type bytea
      id LIKE '1%'             | cannot use LIKE
      id                       | where a condition belongs
      1 = 1                    | no column
      """)
  void saysWhatIsWrong(String filter, String said) {
    assertThatThrownBy(() -> select(filter)).hasMessageContaining(said);
  }

  @Test
  void depthAndLengthAreBounded() {
    assertThatThrownBy(() -> Filter.parse("(".repeat(5000))).hasMessageContaining("nested");
    assertThatThrownBy(() -> Filter.parse("x".repeat(8001))).hasMessageContaining("longer");
  }

  @Test
  void tenureOfTheFirstReleaseGoesOnOnlyWhereTheSameRowsAreSelected() {
    String filter = "name = 'EU'";
    String released =
        "/"
            + UUID.nameUUIDFromBytes(
                ("[, " + filter + ", [Optional.emptytext], false]").getBytes(UTF_8));
    String asked = capturePeriod(filter);

    assertThat(asked).isNotEqualTo(released).isEqualTo(capturePeriod(filter));
    server.collation = "another";
    assertThat(capturePeriod(filter)).isNotIn(released, asked);
    server.equalAsBytes = true;
    assertThat(capturePeriod(filter)).isEqualTo(released);
  }

  private String capturePeriod(String filter) {
    return select(filter).layout().version().capturePeriod();
  }

  private Selected select(String filter) {
    return new Filters(server)
        .select(new Selection(null, Filter.parse(filter), false, false), TABLE);
  }

  private boolean selects(String filter) {
    List<Boolean> results = new ArrayList<>();
    FilterQueue queue = new FilterQueue();
    select(filter).judge(ROW, queue, results::add);
    queue.flush();
    return results.get(0);
  }

  static Column column(String name, TypeKind kind, String declaration, int scale) {
    return new Column(name, new ColumnType(kind, declaration, 32, scale));
  }

  static Row row(String... values) {
    return new Row(
        Arrays.stream(values)
            .map(it -> it == null ? null : it.getBytes(UTF_8))
            .toArray(byte[][]::new));
  }
}
