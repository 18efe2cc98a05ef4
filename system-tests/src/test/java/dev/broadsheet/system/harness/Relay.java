package dev.broadsheet.system.harness;

import dev.broadsheet.cli.local.Ports;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** A TCP relay in front of a test's own server, which can hold back or lose what that sends. */
public final class Relay implements AutoCloseable {
  private static final Pattern VERB =
      Pattern.compile(
          "(?<![A-Z_])(SELECT|INSERT|UPDATE|DELETE|MERGE|TRUNCATE|CREATE|ALTER|DROP|EXEC|COMMIT)(?![A-Z_])");

  private final ServerSocket listener = new ServerSocket();
  private final AtomicReference<Loss> loss = new AtomicReference<>();
  private final List<Link> links = new CopyOnWriteArrayList<>();

  private final AtomicLong roundTrips = new AtomicLong();
  private final AtomicLong verbs = new AtomicLong();

  private record Loss(Predicate<String> request, Predicate<String> reply, Runnable done) {}

  private static final class Link {
    final Socket client;
    final Socket server;
    long allowance = Long.MAX_VALUE;
    volatile Loss losing;
    volatile boolean asked;
    volatile boolean held;
    volatile boolean stalled;

    Link(Socket client, Socket server) {
      this.client = client;
      this.server = server;
    }

    synchronized void stallAfter(long bytes) {
      allowance = bytes;
      stalled = true;
      notifyAll();
    }

    synchronized void resume() {
      allowance = Long.MAX_VALUE;
      stalled = false;
      held = false;
      notifyAll();
    }

    synchronized void spend(int bytes) throws InterruptedException {
      while (allowance < bytes) {
        held = true;
        wait();
      }
      allowance -= bytes;
    }
  }

  public Relay(Database database) throws IOException {
    this(database.secret().get("host"), database.port());
  }

  public Relay(String host, int port) throws IOException {
    listener.bind(new InetSocketAddress(Ports.LOOPBACK, Ports.free()));
    background(
        () -> {
          while (true) {
            link(listener.accept(), host, port);
          }
        });
  }

  private void link(Socket client, String host, int port) throws IOException {
    Link link;
    try {
      link = new Link(client, new Socket(host, port));
    } catch (IOException e) {
      client.close();
      return;
    }
    links.add(link);
    background(() -> pump(link, link.client, link.server, false));
    background(() -> pump(link, link.server, link.client, true));
  }

  public int port() {
    return listener.getLocalPort();
  }

  public int connections() {
    return links.size();
  }

  /**
   * What has passed since this was last asked.
   *
   * @param roundTrips how often the server has begun to answer
   * @param verbs of SQL, in unencrypted requests: one for each statement, and for each subquery
   */
  public record Traffic(long roundTrips, long verbs) {
    public String perThousand(long rows) {
      return String.format(
          Locale.ROOT,
          "%.2f round trips and at most %.2f statements for each thousand rows",
          1000.0 * roundTrips / rows,
          1000.0 * verbs / rows);
    }
  }

  public Traffic takeTraffic() {
    return new Traffic(roundTrips.getAndSet(0), verbs.getAndSet(0));
  }

  /** Lets each connection that is not stalled yet receive this much more. */
  public void stallNewAfter(long bytes) {
    links.stream().filter(link -> !link.stalled).forEach(link -> link.stallAfter(bytes));
  }

  /** Lets each connection that is open now receive this much more. Later ones are not held. */
  public void stallAfter(long bytes) {
    links.forEach(link -> link.stallAfter(bytes));
  }

  /** Whether something that the server sent has been held back since the stall began. */
  public boolean hasHeld() {
    return links.stream().anyMatch(link -> link.held);
  }

  public void resume() {
    links.forEach(Link::resume);
  }

  /** Closes each connection that is open now. */
  public void cut() throws IOException {
    for (Link link : links) {
      link.client.close();
      link.server.close();
    }
  }

  /** Once, cuts a connection instead of passing on a reply. The tests get the bytes as Latin-1. */
  public void loseReply(Predicate<String> request, Predicate<String> reply, Runnable done) {
    loss.set(new Loss(request, reply, done));
  }

  private boolean isLost(Link link, boolean reply, byte[] bytes, int count) {
    Loss armed = loss.get();
    if (armed == null) {
      return false;
    }
    String text = new String(bytes, 0, count, StandardCharsets.ISO_8859_1);
    if (!reply && armed.request().test(text)) {
      link.losing = armed;
    }
    boolean lost =
        reply
            && link.losing == armed
            && armed.reply().test(text)
            && loss.compareAndSet(armed, null);
    if (lost) {
      armed.done().run();
    }
    return lost;
  }

  private Void pump(Link link, Socket from, Socket to, boolean metered) throws Exception {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      byte[] buffer = new byte[16 << 10];
      for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
        if (isLost(link, metered, buffer, count)) {
          break;
        }
        if (metered && link.asked) {
          roundTrips.incrementAndGet();
        }
        link.asked = !metered;
        if (!metered) {
          // T-SQL travels as UTF-16.
          String text = new String(buffer, 0, count, StandardCharsets.ISO_8859_1).replace("\0", "");
          verbs.addAndGet(VERB.matcher(text).results().count());
        }
        link.spend(metered ? count : 0);
        to.getOutputStream().write(buffer, 0, count);
      }
    }
    return null;
  }

  /** Each thread ends with an exception when its socket closes. */
  public static void background(Callable<Void> work) {
    Thread thread = new Thread(new FutureTask<>(work));
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    resume();
    listener.close();
    cut();
  }
}
