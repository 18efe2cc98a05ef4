package dev.broadsheet.sqlserver.session;

import com.microsoft.sqlserver.jdbc.SQLServerDriver;
import dev.broadsheet.engine.connection.Endpoint;
import dev.broadsheet.engine.connection.LockListener;
import dev.broadsheet.jdbc.LockWatch;
import dev.broadsheet.model.change.RowLimit;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Opens the connections of one publisher or subscriber, and cuts them all when it closes. */
public final class Sessions implements AutoCloseable {
  public static final int LOCK_TIMEOUT_MILLIS = 10_000;

  /**
   * The first seven are what indexes on computed columns and filtered ones require. A value that
   * TEXTSIZE cuts is still past the row limit, so it is refused without being read whole.
   */
  private static final String SETTINGS =
      """
      SET ANSI_NULLS ON; SET ANSI_PADDING ON; SET ANSI_WARNINGS ON; SET ARITHABORT ON;
      SET CONCAT_NULL_YIELDS_NULL ON; SET QUOTED_IDENTIFIER ON; SET NUMERIC_ROUNDABORT OFF;
      SET NOCOUNT ON; SET XACT_ABORT OFF; SET LANGUAGE us_english; SET LOCK_TIMEOUT %d; SET TEXTSIZE %d
      """;

  private static final String BLOCKERS =
      """
      SELECT CONCAT('session ', s.session_id, ' (login ', s.login_name, ', application "', s.program_name, '")')
      FROM sys.dm_exec_requests r JOIN sys.dm_exec_sessions s ON s.session_id = r.blocking_session_id
      WHERE r.session_id = ?
      """;

  private final Endpoint endpoint;
  private final String application;
  private final LockWatch watch;
  private final Set<Connection> connections = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  public Sessions(Endpoint endpoint, String application, LockListener locks) {
    this.endpoint = endpoint;
    this.application = application;
    this.watch = new LockWatch(this::open, BLOCKERS, locks);
  }

  public Endpoint endpoint() {
    return endpoint;
  }

  public Session open() {
    return connect(Login.properties(endpoint, application));
  }

  /** A session for which whatever is marked NOT FOR REPLICATION does not fire. */
  public Session openAsAgent(String name) {
    Properties properties = Login.properties(endpoint, name);
    properties.setProperty("replication", "true");
    return connect(properties);
  }

  private Session connect(Properties properties) {
    try {
      Connection connection = dial(properties);
      connections.add(connection);
      if (closed) {
        cut(connection);
      }
      try (Statement statement = connection.createStatement()) {
        statement.execute(SETTINGS.formatted(LOCK_TIMEOUT_MILLIS, 2 * RowLimit.bytes() + 2));
        try (ResultSet id = statement.executeQuery("SELECT @@SPID")) {
          id.next();
          return new Session(
              connection, id.getInt(1), endpoint, watch, () -> connections.remove(connection));
        }
      }
    } catch (SQLException e) {
      throw SqlFaults.connecting(e, endpoint).exception(e);
    }
  }

  /** Only the server's answer tells a mirrored database, as RDS has, from a listener's. */
  private static Connection dial(Properties properties) throws SQLException {
    try {
      return new SQLServerDriver().connect("jdbc:sqlserver://", properties);
    } catch (SQLException e) {
      if (String.valueOf(e.getMessage()).contains(Login.ALL_ADDRESSES)
          && properties.remove(Login.ALL_ADDRESSES) != null) {
        return dial(properties);
      }
      throw e;
    }
  }

  @Override
  public void close() {
    closed = true;
    watch.close();
    connections.forEach(Sessions::cut);
  }

  static void cut(Connection connection) {
    try {
      connection.abort(task -> new Thread(task, "sqlserver-close").start());
    } catch (SQLException e) {
      // Only a missing executor makes the driver refuse.
      throw new IllegalStateException(e);
    }
  }
}
