package dev.broadsheet.sqlserver.session;

import dev.broadsheet.jdbc.JdbcSession;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An open query. After a failure it is left to go with its connection. */
public final class Cursor<T> {
  private final Session session;
  private final Statement statement;
  private final ResultSet rows;
  private final JdbcSession.RowReader<T> reader;

  Cursor(Session session, Statement statement, ResultSet rows, JdbcSession.RowReader<T> reader) {
    this.session = session;
    this.statement = statement;
    this.rows = rows;
    this.reader = reader;
  }

  /** The next row; or null, once, after which the cursor is closed. */
  public @Nullable T next() {
    try {
      if (rows.next()) {
        return reader.read(rows);
      }
      statement.close();
      return null;
    } catch (SQLException e) {
      throw session.fault(e);
    }
  }

  /** Passes on all the rows that are left. */
  public void forEach(Consumer<T> action) {
    for (T row = next(); row != null; row = next()) {
      action.accept(row);
    }
  }

  /** Ends the query without fetching the rest. */
  public void abandon() {
    session.run(
        unused -> {
          statement.cancel();
          statement.close();
        });
  }
}
