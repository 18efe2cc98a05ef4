package dev.broadsheet.jdbc.multiwriter;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowKey;
import dev.broadsheet.model.plan.NodePlan;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.multiwriter.RowVersion;
import dev.broadsheet.multiwriter.VersionedRow;
import dev.broadsheet.multiwriter.WriteId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns a side table's rows into versions, and back. */
final class Records {
  /** The values of {@code own}. A trigger writes the last two. */
  private static final int ARRIVED = 0;

  private static final int INSERTED = 2;

  private static final ColumnType NUMBER = new ColumnType(TypeKind.INTEGER, "bigint", Long.SIZE, 0);

  private final NodePlan node;
  private final NodeArticle table;
  private final Table layout;
  private final List<Column> columns;
  private final int[] key;
  private final Table side;

  /** Takes the layout that rows are wanted in, which may be another node's. */
  Records(NodeSql sql, NodePlan node, NodeArticle table, Table layout) {
    this.node = node;
    this.table = table;
    this.layout = layout;
    this.key = table.keyIn(layout);
    this.columns =
        List.of(
            new Column("entry", NUMBER),
            new Column("round_no", NUMBER),
            new Column("stamp", NUMBER),
            new Column("own", NUMBER),
            new Column("version", sql.text()),
            new Column("edits", sql.text()));
    this.side =
        new Table(
            layout.engine(),
            sql.own(table.side()),
            Stream.concat(table.sideKey().stream(), columns.stream()).toList(),
            IntStream.range(0, key.length).boxed().toList(),
            List.of(),
            List.of());
  }

  /** The side table's layout. */
  Table side() {
    return side;
  }

  /** What {@link #read} takes: of the side table v, and of the table t. Either may have no row. */
  List<NodeSql.Part> parts() {
    return List.of(new NodeSql.Part("v", side.columns()), new NodeSql.Part("t", layout.columns()));
  }

  VersionedRow read(Row both) {
    int first = side.columns().size();
    byte[][] values = new byte[layout.columns().size()][];
    Arrays.setAll(values, i -> both.get(first + i));
    boolean exists = values[key[0]] != null;
    for (int i = 0; !exists && i < key.length; i++) {
      values[key[i]] = both.get(i);
    }
    return new VersionedRow(new Row(values), exists, version(both, exists));
  }

  /** A record with the stamp 0 only stands in to be locked. */
  private @Nullable RowVersion version(Row both, boolean exists) {
    long stamp = number(both, 2);
    if (stamp == 0) {
      return null;
    }
    long round = number(both, 1);
    long own = number(both, 3);
    RowVersion base = text(both, 4).isEmpty() ? null : RowVersion.parse(text(both, 4));
    RowVersion version =
        own == ARRIVED
            ? requireNonNull(base).inRound(round)
            : RowVersion.written(
                base,
                new WriteId(node.id(), stamp),
                round,
                own == INSERTED ? RowVersion.Kind.Insert : RowVersion.Kind.Update);
    if (!exists) {
      return version.as(
          own == INSERTED && node.role() == NodePlan.Role.SITE
              ? RowVersion.Kind.Retraction
              : RowVersion.Kind.Delete);
    }
    List<WriteId> slots = WriteId.parseAll(text(both, 5));
    return version
        .as(version.kind() == RowVersion.Kind.Delete ? RowVersion.Kind.Update : version.kind())
        .withEdits(
            !node.byColumn()
                ? List.of()
                : layout.columns().stream()
                    .map(table::slot)
                    .map(slot -> slot <= slots.size() ? slots.get(slot - 1) : WriteId.NONE)
                    .toList());
  }

  /**
   * The side table's row for a version that has arrived. Takes what was held for the key, whose
   * stamp must never fall.
   */
  Row write(VersionedRow row, long entry, Row both) {
    RowVersion version = requireNonNull(row.version());
    List<WriteId> slots = new ArrayList<>();
    if (!version.edits().isEmpty()) {
      // The site may lack some columns.
      slots.addAll(WriteId.parseAll(text(both, 5)));
      slots.addAll(
          Collections.nCopies(
              Math.max(0, Collections.max(table.slots()) - slots.size()), WriteId.NONE));
    }
    for (int i = 0; i < version.edits().size(); i++) {
      slots.set(table.slot(layout.columns().get(i)) - 1, version.edits().get(i));
    }
    List<Object> record =
        List.of(
            entry,
            version.round(),
            Math.max(number(both, 2), version.highest()),
            ARRIVED,
            version.withEdits(List.of()).text(),
            WriteId.text(slots));
    byte[][] values = new byte[key.length + record.size()][];
    Arrays.setAll(
        values,
        i ->
            i < key.length
                ? row.row().get(key[i])
                : record.get(i - key.length).toString().getBytes(US_ASCII));
    return new Row(values);
  }

  RowKey key(Row row) {
    return new RowKey(row, key);
  }

  private long number(Row both, int column) {
    return text(both, column).isEmpty() ? 0 : Long.parseLong(text(both, column));
  }

  private String text(Row both, int column) {
    byte[] value = both.get(key.length + column);
    return value == null ? "" : new String(value, US_ASCII);
  }
}
