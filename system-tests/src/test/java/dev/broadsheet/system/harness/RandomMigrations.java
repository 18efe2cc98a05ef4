package dev.broadsheet.system.harness;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Makes up the migrations and writes of some tables. It goes by the catalog, and many of its
 * statements are refused, as a person's would be; the others make up the history.
 */
public abstract class RandomMigrations {
  protected final Random random;
  protected final Connection session;
  private final String label;
  private final List<String> history = new ArrayList<>();
  private int names;

  protected RandomMigrations(long seed, Connection session) {
    this.random = new Random(seed * 7919);
    this.session = session;
    this.label = "s" + seed;
  }

  /** What the names of its tables start with. */
  public String label() {
    return label;
  }

  /** The statements that the server took. */
  public List<String> history() {
    return history;
  }

  /** Runs one migration, and some writes: in its batch, or after it. */
  public void step() {
    for (int tries = 0; tries < 20; tries++) {
      if (attempt(migration() + (random.nextInt(4) == 0 ? "; " + write() : ""))) {
        break;
      }
    }
    for (int i = random.nextInt(5); i > 0; i--) {
      attempt(write());
    }
  }

  protected abstract String migration();

  protected abstract String write();

  protected abstract void run(String statements) throws SQLException;

  protected abstract List<String> rows(String query) throws SQLException;

  protected final boolean attempt(String sql) {
    try {
      run(sql);
      history.add(sql);
      return true;
    } catch (SQLException e) {
      return false;
    }
  }

  protected final String name(String prefix) {
    return prefix + ++names;
  }

  protected final String any(String query) {
    List<String> found = all(query).stream().sorted().toList();
    return found.isEmpty() ? "nothing" : pick(found);
  }

  protected final List<String> all(String query) {
    try {
      return rows(query);
    } catch (SQLException e) {
      throw new IllegalStateException(query, e);
    }
  }

  protected final String pick(List<String> some) {
    return some.get(random.nextInt(some.size()));
  }
}
