package dev.broadsheet.jdbc;

import static java.util.Objects.requireNonNullElseGet;

import dev.broadsheet.engine.connection.LockListener;
import dev.broadsheet.model.fault.ReplicationException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Names the sessions that keep ours waiting. A lock timeout's error does not, and by then the
 * server has forgotten, so a second connection asks while the wait lasts.
 */
public final class LockWatch implements AutoCloseable {
  private static final long TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final Supplier<JdbcSession> connect;
  private final String query;
  private final LockListener listener;
  private final Map<Integer, Long> busySince = new ConcurrentHashMap<>();
  private final Map<Integer, String> blockers = new ConcurrentHashMap<>();
  private final Future<?> ticks;
  private volatile @Nullable JdbcSession asker;

  /**
   * Takes a query for a line on each blocker of a session, without its SQL, which may hold values.
   */
  public LockWatch(Supplier<JdbcSession> connect, String query, LockListener listener) {
    this.query = query;
    this.connect = connect;
    this.listener = listener;
    this.ticks = Ticker.every(2, () -> asker != null || !slowCalls().isEmpty(), this::look);
  }

  void started(int id) {
    busySince.put(id, System.nanoTime());
  }

  synchronized void finished(int id) {
    busySince.remove(id);
    if (blockers.remove(id) != null && blockers.isEmpty()) {
      listener.blockedBy(null);
    }
  }

  @Nullable String blockerOf(int id) {
    return blockers.get(id);
  }

  private Map<Integer, Long> slowCalls() {
    Map<Integer, Long> slow = new HashMap<>(busySince);
    slow.values().removeIf(since -> System.nanoTime() - since < TIMEOUT_NANOS);
    return slow;
  }

  private void look() {
    Map<Integer, Long> slow = slowCalls();
    boolean answered = false;
    try {
      for (Map.Entry<Integer, Long> call : slow.entrySet()) {
        JdbcSession session = requireNonNullElseGet(asker, connect);
        asker = session;
        found(call.getKey(), call.getValue(), session.texts(query, call.getKey()));
      }
      answered = true;
    } catch (ReplicationException e) {
      // The waiting session reports its own failure; only the blocker's name is lost.
    }
    JdbcSession done = asker;
    if (done != null && (slow.isEmpty() || !answered)) {
      asker = null;
      done.close();
    }
  }

  private synchronized void found(int id, Long since, List<String> sessions) {
    if (!sessions.isEmpty() && since.equals(busySince.get(id))) {
      String description = String.join(" and ", sessions);
      blockers.put(id, description);
      listener.blockedBy(description);
    } else if (blockers.remove(id) != null && blockers.isEmpty()) {
      listener.blockedBy(null);
    }
  }

  @Override
  public void close() {
    ticks.cancel(false);
  }
}
