package dev.broadsheet.multiwriter;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TypeKind;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One key at one node. It travels as a row with one more column, for the version.
 *
 * @param row has only the key if the row is not there
 * @param version null if none is recorded: the row is as all nodes have long had it
 */
public record VersionedRow(Row row, boolean exists, @Nullable RowVersion version) {
  private static final Column VERSION =
      new Column(
          "broadsheet$version", new ColumnType(TypeKind.TEXT, "text", ColumnType.UNBOUNDED, 0));

  /** The layout in which a table's rows travel. */
  public static Table wrap(Table layout) {
    return withColumns(
        layout, Stream.concat(layout.columns().stream(), Stream.of(VERSION)).toList());
  }

  public static Table unwrap(Table layout) {
    if (layout.columns().indexOf(VERSION) != layout.columns().size() - 1) {
      throw Reason.InvalidSpec.fault(
              "The rows of "
                  + layout.name()
                  + " have no versions, since the publication began with another type.",
              "Set spec.type back, or delete the Publication and create it again.")
          .exception();
    }
    return withColumns(layout, layout.columns().subList(0, layout.columns().size() - 1));
  }

  private static Table withColumns(Table layout, List<Column> columns) {
    return new Table(
        layout.engine(),
        layout.name(),
        columns,
        layout.key(),
        layout.computed(),
        List.of(),
        layout.version());
  }

  public static VersionedRow of(Row wrapped) {
    byte[][] values = new byte[wrapped.size() - 1][];
    Arrays.setAll(values, wrapped::get);
    byte[] text = wrapped.get(values.length);
    if (text == null || text.length == 0) {
      return new VersionedRow(new Row(values), text == null, null);
    }
    RowVersion version = RowVersion.parse(new String(text, US_ASCII));
    return new VersionedRow(
        new Row(values), version.kind().statement() != RowVersion.Kind.Delete, version);
  }

  public Row wrapped() {
    byte[][] values = new byte[row.size() + 1][];
    for (int i = 0; i < row.size(); i++) {
      values[i] = row.get(i);
    }
    // Without a version, empty text says that the row is not there.
    values[row.size()] =
        version != null ? version.text().getBytes(US_ASCII) : exists ? null : new byte[0];
    return new Row(values);
  }

  /** Takes a layout from {@link #wrap}. */
  public Change change(Table layout) {
    if (!exists) {
      return new Change.Delete(layout, wrapped());
    }
    return kind() == RowVersion.Kind.Insert
        ? new Change.Insert(layout, wrapped())
        : new Change.Update(layout, null, wrapped());
  }

  public RowVersion.Kind kind() {
    return version == null ? RowVersion.Kind.Update : version.kind().statement();
  }

  public VersionedRow with(RowVersion next) {
    return new VersionedRow(row, exists, next);
  }

  /** What stands for it where a filter leaves it out. */
  public VersionedRow withdrawn(int[] key) {
    return new VersionedRow(
        row.only(key), false, version == null ? null : version.as(RowVersion.Kind.Delete));
  }
}
