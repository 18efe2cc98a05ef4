package dev.broadsheet.system.harness;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.broadsheet.runtime.secret.Role;
import dev.broadsheet.runtime.secret.Secret;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.Callable;

/** One database of a test, and the content of a Secret that leads to it. */
public record Database(
    TestEngine engine, Map<String, String> secret, Callable<Connection> connector) {

  public Connection connect() {
    try {
      return connector.call();
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  /** The same database, reached by Broadsheet with one key of the Secret changed. */
  public Database with(String key, Object value) {
    Map<String, String> changed = new LinkedHashMap<>(secret);
    changed.put(key, value.toString());
    return new Database(engine, changed, connector);
  }

  public Database without(String key) {
    Map<String, String> changed = new LinkedHashMap<>(secret);
    changed.remove(key);
    return new Database(engine, changed, connector);
  }

  /** For a test that uses an engine directly. */
  public Secret asSecret(Role role) {
    return new Secret("test", role, new ObjectMapper().valueToTree(Map.of("stringData", secret)));
  }

  public int port() {
    return Integer.parseInt(secret.get("port"));
  }

  /** Runs each statement as a transaction of its own. */
  public Database run(String... statements) {
    try (Connection connection = connect()) {
      run(connection, statements);
      return this;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  public static void run(Connection connection, String... statements) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  /** Runs the statements as one transaction. */
  public void transaction(String... statements) {
    try (Connection connection = connect()) {
      connection.setAutoCommit(false);
      run(connection, statements);
      connection.commit();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Runs each list as a transaction, and something after it. */
  public void transactions(List<List<String>> all, Runnable after) {
    for (List<String> statements : all) {
      transaction(statements.toArray(String[]::new));
      after.run();
    }
  }

  /** Each row as its values joined by commas. */
  public List<String> rows(String query) {
    try (Connection connection = connect()) {
      return rows(connection, query);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  public static List<String> rows(Connection connection, String query) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(query)) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        StringJoiner row = new StringJoiner(",");
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(result.getString(i));
        }
        rows.add(row.toString());
      }
      return rows;
    }
  }

  public long number(String query) {
    return Long.parseLong(rows(query).get(0));
  }

  public List<String> columns(String table) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement();
        ResultSet none = statement.executeQuery("SELECT * FROM " + table + " WHERE 1 = 0")) {
      ResultSetMetaData shape = none.getMetaData();
      List<String> names = new ArrayList<>();
      for (int i = 1; i <= shape.getColumnCount(); i++) {
        names.add(quote(shape.getColumnName(i)));
      }
      return names;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  public List<String> content(String table, List<String> columns) {
    return rows(engine.rowImages(table, columns)).stream().sorted().toList();
  }

  public static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }
}
