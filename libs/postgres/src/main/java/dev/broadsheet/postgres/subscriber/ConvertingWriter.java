package dev.broadsheet.postgres.subscriber;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.engine.subscriber.LiveForeignKeys;
import dev.broadsheet.engine.subscriber.RowSet;
import dev.broadsheet.engine.subscriber.TableWriter;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowText;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.postgres.value.RowForms;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Gives values the form that the subscriber has for them, on their way to a table's writer. Another
 * engine's also get docs/reference/types.md's rules.
 */
final class ConvertingWriter implements TableWriter {
  private final Table source;
  private final RowForms forms;
  private final TableWriter writer;
  private final int[] identity;
  private final int[] unpadded;
  private final int[] narrower;
  private final Target target;

  ConvertingWriter(Table source, RowForms forms, Target target, TableWriter writer) {
    this.unpadded =
        IntStream.range(0, source.columns().size()).filter(target::dropsPadding).toArray();
    this.narrower =
        IntStream.range(0, source.columns().size()).filter(target::isNarrower).toArray();
    this.identity = source.identity();
    this.target = target;
    this.source = source;
    this.forms = forms;
    this.writer = writer;
  }

  @Override
  public boolean seesEveryChange() {
    return writer.seesEveryChange();
  }

  @Override
  public LiveForeignKeys foreignKeys() {
    return writer.foreignKeys();
  }

  @Override
  public void load(List<Row> rows, UnaryOperator<ReplicationException> late) {
    writer.load(rows.stream().map(this::fit).toList(), late);
  }

  @Override
  public void insert(List<Row> rows) {
    writer.insert(rows.stream().map(this::fit).toList());
  }

  @Override
  public boolean update(List<Change.Update> updates) {
    return writer.update(updates.stream().map(this::fitUpdate).toList());
  }

  @Override
  public boolean delete(List<Row> rows) {
    return writer.delete(rows.stream().map(row -> fit(identity(row))).toList());
  }

  @Override
  public boolean writeInOrder(List<Change> changes) {
    return writer.writeInOrder(changes.stream().map(this::fit).toList());
  }

  @Override
  public boolean isCurrent() {
    return writer.isCurrent();
  }

  @Override
  public List<Row> find(Row row) {
    return writer.find(fit(identity(row))).stream().map(forms::fromServer).toList();
  }

  @Override
  public boolean hasAny(List<Row> keys) {
    return writer.hasAny(keys.stream().map(row -> fit(identity(row))).toList());
  }

  @Override
  public long truncate(RowSet rows) {
    return writer.truncate(rows);
  }

  private Row identity(Row row) {
    return row.only(identity);
  }

  private Change fit(Change change) {
    return change instanceof Change.Update update
        ? fitUpdate(update)
        : change.to(
            change.table(), row -> fit(change instanceof Change.Insert ? row : identity(row)));
  }

  private Change.Update fitUpdate(Change.Update update) {
    return new Change.Update(update.table(), fit(identity(update.subject())), fit(update.after()));
  }

  private Row fit(Row row) {
    Row fitted = fit(source, forms, row);
    for (int column : narrower) {
      requireRoom(row, column);
    }
    for (int column : unpadded) {
      byte[] value = fitted.get(column);
      if (value != null && !fitted.isUnchanged(column)) {
        fitted = fitted.with(column, RowText.unpadded(new String(value, UTF_8)).getBytes(UTF_8));
      }
    }
    return fitted;
  }

  /** The statements' casts would cut it. */
  private void requireRoom(Row row, int column) {
    ColumnType type = target.matched().get(column).column().type();
    byte[] value = row.get(column);
    if (value != null
        && value.length > type.precision()
        && new String(value, UTF_8).codePoints().count() > type.precision()) {
      throw RowText.uncarriable(source, row, column, "is too long for " + type.declaration())
          .exception();
    }
  }

  static Row fit(Table source, RowForms forms, Row row) {
    row.requireRead();
    return forms.toServer(source, ForeignTables.isForeign(source) ? fitForeign(source, row) : row);
  }

  private static Row fitForeign(Table source, Row row) {
    byte[][] values = new byte[row.size()][];
    for (int i = 0; i < values.length; i++) {
      byte[] value = row.get(i);
      if (value != null) {
        values[i] =
            switch (source.columns().get(i).type().kind()) {
              case TIME, TIMESTAMP, TIMESTAMP_WITH_OFFSET -> cutFraction(value);
              case TEXT, NATIVE -> checkedText(source, row, i, value);
              default -> value;
            };
      }
    }
    return new Row(values);
  }

  /** The server would round, which can carry into the next day or year. */
  private static byte[] cutFraction(byte[] value) {
    int point = 0;
    while (point < value.length && value[point] != '.') {
      point++;
    }
    int end = point + 1;
    while (end < value.length && Character.isDigit(value[end])) {
      end++;
    }
    int kept = point + 1 + ForeignTables.FRACTION_DIGITS;
    if (end <= kept) {
      return value;
    }
    byte[] cut = Arrays.copyOf(value, value.length - (end - kept));
    System.arraycopy(value, end, cut, kept, value.length - end);
    return cut;
  }

  private static byte[] checkedText(Table source, Row row, int column, byte[] value) {
    for (int at = 0; at < value.length; at++) {
      boolean half = value[at] == (byte) 0xED && (value[at + 1] & 0xFF) >= 0xA0;
      if (value[at] == 0 || half) {
        String what = half ? "half of a surrogate pair" : "a NUL character";
        throw RowText.uncarriable(
                source, row, column, "has " + what + ", which PostgreSQL cannot store")
            .exception();
      }
    }
    return value;
  }
}
