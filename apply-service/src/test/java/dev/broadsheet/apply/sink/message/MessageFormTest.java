package dev.broadsheet.apply.sink.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TypeKind;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MessageFormTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "INTEGER | 32 | -2147483648 | -2147483648",
        "INTEGER | 64 | 5 | \"5\"",
        "DECIMAL | 19 | 0.1000 | \"0.1000\"",
        "FLOAT | 64 | NaN | \"NaN\"",
        "BOOLEAN | 1 | f | false",
        "TIME | 0 | 23:59:59.9999999 | \"23:59:59.9999999\"",
        "TIMESTAMP | 0 | 9999-12-31 23:59:59.9999999 | \"9999-12-31T23:59:59.9999999\"",
        "TIMESTAMP | 0 | 0044-03-15 12:00:00 BC | \"0044-03-15 12:00:00 BC\"",
        "TIMESTAMP_WITH_OFFSET | 0 | 2031-03-30 02:30:00.1234567+05:45 | \"2031-03-30T02:30:00.1234567+05:45\"",
        "TIMESTAMP_WITH_OFFSET | 0 | 2031-03-30 02:30:00+00 | \"2031-03-30T02:30:00+00:00\""
      })
  void valueLosesNoDigit(TypeKind kind, int precision, String value, String json) {
    assertThat(message(kind, precision, value.getBytes(UTF_8)))
        .endsWith("\"values\":{\"v\":" + json + "}}");
  }

  @Test
  void halfOfASurrogatePairAndNulAreEscaped() {
    assertThat(message(TypeKind.TEXT, 9, new byte[] {(byte) 0xED, (byte) 0xA0, (byte) 0x80, 0}))
        .isEqualTo(
            """
        {"format":1,"publication":"n/p","position":"07","command":3,"committedAt":"1970-01-01T00:00:00Z","operation":"INSERT",\
        "schema":"s","table":"t","key":{"v":"\\uD800\\u0000"},"values":{"v":"\\uD800\\u0000"}}""");
  }

  @Test
  void bytesThatAreNotTextAreRefusedRatherThanReplaced() {
    assertThatThrownBy(() -> message(TypeKind.TEXT, 9, new byte[] {'a', (byte) 0xE9}))
        .hasMessageContaining("not UTF-8");
  }

  private static String message(TypeKind kind, int precision, byte[] value) {
    Table table =
        new Table(
            "e",
            new TableName("s", "t"),
            List.of(new Column("v", new ColumnType(kind, "", precision, 0))),
            List.of(0),
            List.of(),
            List.of());
    return new String(
        new MessageForm("n/p")
            .message(
                new MessageForm.Heading(
                    "INSERT",
                    table.name(),
                    null,
                    new CommandName(new Position("07"), 3L),
                    Instant.EPOCH),
                new Change.Insert(table, new Row(new byte[][] {value})),
                true),
        UTF_8);
  }
}
