package dev.broadsheet.postgres.value;

import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sql;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A query's rows, fetched one at a time. The session can do nothing else until the last has come. A
 * row may have values that were {@linkplain Row#isUnread(int) not read}.
 */
public final class CopyCursor {
  private final RowForms forms;
  private final CopyLines lines;
  private final CopyReader reader;
  private final String where;

  /** Takes a phrase that says where the rows are, such as "of public.t". */
  public CopyCursor(Session session, String query, List<Column> columns, String where) {
    this.forms = RowForms.of(session, columns);
    this.lines = new CopyLines(session, query);
    this.reader = new CopyReader(columns);
    this.where = where;
  }

  /** Passes on a layout's columns of whatever follows FROM. */
  public static void read(Session session, Table layout, String from, Consumer<Row> rows) {
    CopyCursor cursor =
        new CopyCursor(
            session,
            "SELECT " + Sql.names(layout.columns()) + " FROM " + from,
            layout.columns(),
            "of " + layout.name());
    for (Row row = cursor.next(); row != null; row = cursor.next()) {
      rows.accept(row);
    }
  }

  /** The next row; or null, once. */
  public @Nullable Row next() {
    try {
      return lines.next() ? forms.fromStored(reader.read(lines)) : null;
    } catch (OutOfMemoryError e) {
      // Several readers may meet large rows at once, before the budget can count them.
      throw Fault.outOfMemory(where).exception(e);
    }
  }
}
