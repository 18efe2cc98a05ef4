package dev.broadsheet.cli.demo;

import dev.broadsheet.cli.process.UserError;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Places orders on the demo's publisher, a couple of hundred a second, until closed. */
final class WriteLoad implements AutoCloseable {
  private final AtomicLong transactions = new AtomicLong();
  private final Thread thread;
  private volatile boolean stopped;
  private volatile @Nullable Exception failure;

  WriteLoad(EmbeddedDatabase publisher) {
    thread = new Thread(() -> trade(publisher), "write load");
    thread.start();
  }

  long transactions() {
    if (failure != null) {
      throw new UserError("the write load failed: " + failure);
    }
    return transactions.get();
  }

  private void trade(EmbeddedDatabase publisher) {
    try (Connection connection = publisher.connect("postgres");
        PreparedStatement trade = connection.prepareStatement("CALL public.trade()")) {
      while (!stopped) {
        trade.execute();
        transactions.incrementAndGet();
        Thread.sleep(4);
      }
    } catch (SQLException | InterruptedException e) {
      failure = e;
    }
  }

  @Override
  public void close() {
    stopped = true;
    try {
      // A session of the user's may hold a lock that it waits for, until the server stops.
      thread.join(2000);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
