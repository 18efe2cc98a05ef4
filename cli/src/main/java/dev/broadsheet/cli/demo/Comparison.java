package dev.broadsheet.cli.demo;

import dev.broadsheet.cli.process.UserError;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** The demo's tables on both sides, each as its number of rows and a digest of all their values. */
record Comparison(Map<String, Content> publisher, Map<String, Content> subscriber) {
  private static final String TABLES =
      "SELECT format('%I.%I', schemaname, tablename) FROM pg_tables WHERE schemaname = 'shop'";

  record Content(long rows, String digest) {}

  static Comparison of(EmbeddedDatabase publisher, EmbeddedDatabase subscriber) {
    return new Comparison(read(publisher), read(subscriber));
  }

  boolean matches() {
    return !publisher.isEmpty() && publisher.equals(subscriber);
  }

  String describe() {
    StringBuilder out = new StringBuilder(line("TABLE", "PUBLISHER", "SUBSCRIBER", "CONTENT"));
    publisher.forEach(
        (table, content) -> {
          Content copy = subscriber.get(table);
          out.append(
              line(
                  table,
                  content.rows(),
                  copy == null ? "-" : copy.rows(),
                  content.equals(copy) ? "same" : "DIFFERENT"));
        });
    return out.append(matches() ? "The databases match." : "The databases DO NOT match.")
        .toString();
  }

  private static String line(String table, Object left, Object right, String verdict) {
    return String.format(Locale.ROOT, "%-18s %10s %11s   %s%n", table, left, right, verdict);
  }

  private static Map<String, Content> read(EmbeddedDatabase database) {
    Map<String, Content> contents = new TreeMap<>();
    try (Connection connection = database.connect("postgres");
        Statement listing = connection.createStatement();
        Statement summing = connection.createStatement();
        ResultSet tables = listing.executeQuery(TABLES)) {
      while (tables.next()) {
        String table = tables.getString(1);
        try (ResultSet sum =
            summing.executeQuery(
                "SELECT count(*), md5(coalesce(string_agg(md5(t::text), '' ORDER BY t::text), '')) FROM "
                    + table
                    + " t")) {
          sum.next();
          contents.put(table, new Content(sum.getLong(1), sum.getString(2)));
        }
      }
    } catch (SQLException e) {
      throw new UserError("cannot compare the databases: " + e.getMessage(), e);
    }
    return contents;
  }
}
