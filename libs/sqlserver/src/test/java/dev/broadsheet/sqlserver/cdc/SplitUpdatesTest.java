package dev.broadsheet.sqlserver.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.sqlserver.capture.Lsn;
import dev.broadsheet.sqlserver.capture.SplitUpdates;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rows are written as a key and a value, such as {@code 1a}. */
class SplitUpdatesTest implements ChangeSink {
  private static final ColumnType TEXT = new ColumnType(TypeKind.TEXT, "text", 9, 0);
  private static final CapturedTable TABLE =
      new CapturedTable(
          "i",
          new Table(
              "test",
              new TableName("dbo", "t"),
              List.of(new Column("id", TEXT), new Column("v", TEXT)),
              List.of(0),
              List.of(),
              List.of()),
          List.of(
              new CapturedTable.Captured("id", 1, false, true, false),
              new CapturedTable.Captured("v", 2, false, false, false)),
          false);

  private final List<String> passed = new ArrayList<>();

  /** Each logged row is a sign, a row and its sequence value. Scenarios 2 and 3. */
  @ParameterizedTest
  @CsvSource({
    "-1a1 -2b2 +1b3 +2a4, 1>1b 2>2a",
    "-1a1 +1b2 -2b3 +2a4, 1>1b 2>2a",
    "-1a1 +5a1, 1>5a",
    "-1a1 +5a2, -1 +5a",
    "-1a1 -2b2 -3c3 +2a4 +3b5 +4c6, -1 2>2a 3>3b +4c",
    "-1a1 +2a4 -2b2 +3b5 -3c3 +4c6, -1 2>2a 3>3b +4c",
    "+1a1 -1a2, +1a -1",
    "-1a1 +1b2 -1b3, 1>1b -1",
    "-1a1 -2b1 +3a1 +4b1, -1 -2 +3a +4b"
  })
  void rowThatStaysIsNeverDeleted(String logged, String expected) {
    SplitUpdates reunion = new SplitUpdates(this, 1 << 20);
    for (String entry : logged.split(" ", -1)) {
      byte[] parts = entry.getBytes(UTF_8);
      Row row = new Row(new byte[][] {{parts[1]}, {parts[2]}});
      if (parts[0] == '-') {
        reunion.delete(TABLE, row, new Lsn(0, parts[3]));
      } else {
        reunion.insert(TABLE, row, new Lsn(0, parts[3]));
      }
    }
    reunion.flush();

    assertThat(String.join(" ", passed)).isEqualTo(expected);
  }

  @Test
  void holdsNoMoreThanItsBudget() {
    SplitUpdates reunion = new SplitUpdates(this, 10_000);
    for (int n = 0; n < 100; n++) {
      reunion.delete(TABLE, new Row(new byte[][] {{(byte) n}, new byte[1000]}), Lsn.ZERO);
    }

    assertThat(passed).hasSizeGreaterThanOrEqualTo(90);
  }

  @Override
  public void change(Change change) {
    String key = new String(change.subject().get(0), UTF_8);
    passed.add(
        change instanceof Change.Update it
            ? key + ">" + text(it.after())
            : change instanceof Change.Insert it ? "+" + text(it.row()) : "-" + key);
  }

  private static String text(Row row) {
    return new String(row.get(0), UTF_8) + new String(row.get(1), UTF_8);
  }

  @Override
  public void begin(Transaction transaction) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void commit() {
    throw new UnsupportedOperationException();
  }
}
