package dev.broadsheet.postgres.session;

import dev.broadsheet.jdbc.Ticker;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import java.net.Socket;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.function.Supplier;

/**
 * Cuts a connection that has gone dead without closing. No timeout would do, since a statement may
 * take as long as an index takes to build; so after a silence the server is asked whether it is
 * working, or waiting for us in its turn.
 */
final class StallWatch implements AutoCloseable {
  private static final Duration SILENCE = Duration.ofSeconds(20);
  private static final int MOST_UNANSWERED = 4;
  private static final String WORKING =
      """
      EXISTS (SELECT FROM pg_stat_activity WHERE pid = ? AND usename = session_user
        AND (backend_start > ?::timestamptz) IS NOT TRUE AND wait_event_type IS DISTINCT FROM 'Client')
      """;

  private final Supplier<Session> connect;
  private final Map<WaitableSocket, Backend> processes = new ConcurrentHashMap<>();
  private final Future<?> ticks;
  private int unanswered;

  /** After a restart or a failover, a younger process may have the same number. */
  private record Backend(int pid, String aliveAt) {}

  /** Takes a way to open a session that times out by itself. */
  StallWatch(Supplier<Session> connect) {
    this.connect = connect;
    this.ticks = Ticker.every(10, this::anyIsSilent, this::look);
  }

  void add(WaitableSocket socket, Session session) {
    // A pooler gives the driver a number of its own.
    processes.put(
        socket,
        session
            .query(
                "SELECT pg_backend_pid(), now()::text",
                row -> new Backend(row.getInt(1), row.getString(2)))
            .get(0));
  }

  private boolean anyIsSilent() {
    processes.keySet().removeIf(Socket::isClosed);
    return processes.keySet().stream().anyMatch(socket -> socket.hasWaited(SILENCE));
  }

  private void look() {
    processes.forEach(
        (socket, process) -> {
          if (socket.hasWaited(SILENCE) && !isWorking(process) && socket.hasWaited(SILENCE)) {
            socket.cut();
          }
        });
  }

  private boolean isWorking(Backend process) {
    try (Session asker = connect.get()) {
      unanswered = 0;
      return asker.test(WORKING, process.pid(), process.aliveAt());
    } catch (ReplicationException e) {
      // One failed look is no reason to give up hours of work.
      return !e.fault().is(Reason.Unreachable) || ++unanswered < MOST_UNANSWERED;
    }
  }

  @Override
  public void close() {
    ticks.cancel(false);
  }
}
