package dev.broadsheet.postgres.session;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * What the database's applications take a {@code money} value to mean. It is stored as a whole
 * number of the smallest coin, and only {@code lc_monetary} says where the point goes.
 *
 * @param locale the setting that a new session of the Secret's user has
 * @param digits after the point: 2 for dollars, 0 for yen
 */
public record Currency(String locale, int digits) {
  /** Those of the C locale, under which Broadsheet's sessions read and write. */
  public static final int SESSION_DIGITS = 2;

  /** Must come before the session's own settings. */
  static Currency of(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row =
            statement.executeQuery(
                "SELECT pg_catalog.current_setting('lc_monetary'), pg_catalog.scale(1::pg_catalog.money::numeric)")) {
      row.next();
      return new Currency(row.getString(1), row.getInt(2));
    }
  }

  /** Whether Broadsheet's sessions see the same amounts as applications do. */
  public boolean isUsual() {
    return digits == SESSION_DIGITS;
  }
}
