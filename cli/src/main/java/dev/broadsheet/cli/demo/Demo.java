package dev.broadsheet.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.broadsheet.cli.local.Installation;
import dev.broadsheet.cli.local.Passwords;
import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.cli.process.Cleanup;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.cli.status.ApiClient;
import dev.broadsheet.cli.status.Figures;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.runtime.PrivateFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** Sets everything up in a temporary folder, shows replication at work, and checks the result. */
public final class Demo {
  private static final Duration TIMEOUT = Duration.ofMinutes(2);

  private final Cleanup cleanup;
  private final PrintStream out;

  public Demo(Cleanup cleanup, PrintStream out) {
    this.cleanup = cleanup;
    this.out = out;
  }

  /**
   * Runs the demo.
   *
   * @param duration how long to write once the subscription is ready; null for until interrupted
   * @return whether the databases match at the end
   */
  public boolean run(int port, @Nullable Duration duration)
      throws IOException, InterruptedException {
    if (System.getProperty("broadsheet.package") != null
        && !(System.getProperty("os.name") + " " + System.getProperty("os.arch"))
            .equals("Linux amd64")) {
      throw new UserError(
          "the package has the demo's databases for Linux on x86-64 only. Run ./broadsheet demo in a checkout instead.");
    }
    Path folder = Files.createTempDirectory("broadsheet-demo");
    cleanup.start(() -> () -> Utils.delete(folder.toFile()));
    Path resources = Files.createDirectory(folder.resolve("resources"));

    // The folder that the servers are otherwise unpacked to may be another user's.
    System.setProperty("ot.epg.working-dir", folder.resolve("postgresql").toString());
    out.println("Starting two PostgreSQL servers and loading an order-entry schema...");
    String password = Passwords.generate();
    Path passwords =
        PrivateFiles.write(
            folder.resolve("pgpass"), Ports.LOOPBACK + ":*:*:postgres:" + password + "\n");
    EmbeddedDatabase publisher =
        cleanup.start(
            () ->
                new EmbeddedDatabase(
                    folder.resolve("publisher"), Ports.free(), password, Map.of()));
    EmbeddedDatabase subscriber =
        cleanup.start(
            () ->
                new EmbeddedDatabase(
                    folder.resolve("subscriber"), Ports.free(), password, Map.of()));
    load(publisher);
    PrivateFiles.write(
        resources.resolve("demo.yaml"),
        resource("resources.yaml")
            .replace("PASSWORD", password)
            .replace("PUBLISHER_PORT", Integer.toString(publisher.port()))
            .replace("SUBSCRIBER_PORT", Integer.toString(subscriber.port())));

    out.println("Starting Kafka and the capture, distribution and apply services...");
    Installation installation =
        cleanup.start(
            () -> new Installation(resources, folder.resolve("data"), port, out::println));
    installation.start(null);
    WriteLoad load = cleanup.start(() -> new WriteLoad(publisher));
    out.printf(
        "%nPublisher:  PGPASSFILE=%s psql -h 127.0.0.1 -U postgres -p %d%n"
            + "Subscriber: PGPASSFILE=%s psql -h 127.0.0.1 -U postgres -p %d%n"
            + "Resources:  %s%nMonitor:    %s%nAPI:        %ssubscriptions%n%s%n",
        passwords,
        publisher.port(),
        passwords,
        subscriber.port(),
        resources,
        installation.monitor(),
        installation.api().address(),
        duration == null ? "Ctrl-C stops.\n" : "");

    watch(installation.api(), load, duration);
    load.close();
    out.println("\nThe load has stopped. Comparing the databases...");
    Comparison comparison = Comparison.of(publisher, subscriber);
    for (Instant deadline = Instant.now().plusSeconds(30);
        !comparison.matches() && Instant.now().isBefore(deadline); ) {
      Thread.sleep(250);
      comparison = Comparison.of(publisher, subscriber);
    }
    out.println(comparison.describe());
    return comparison.matches();
  }

  private void watch(ApiClient api, WriteLoad load, @Nullable Duration duration)
      throws InterruptedException {
    line("PHASE", "TRANSACTIONS", "COMMANDS APPLIED", "UNDISTRIBUTED", "LATENCY", "");
    Instant end = Instant.now().plus(TIMEOUT);
    boolean wasReady = false;
    while (duration == null || Instant.now().isBefore(end)) {
      Thread.sleep(1000);
      Optional<ResourceView> subscription = subscription(api);
      subscription.ifPresent(
          it ->
              line(
                  it.phase(),
                  String.format(Locale.ROOT, "%,d", load.transactions()),
                  Figures.count(it.status("deliveredCommands")),
                  Figures.count(it.status("undistributedCommands")),
                  Figures.seconds(it.status("latencySeconds")),
                  it.message()));
      if (!wasReady && duration != null && subscription.filter(ResourceView::isReady).isPresent()) {
        wasReady = true;
        end = Instant.now().plus(duration);
      }
    }
  }

  /** The demo goes on while someone tries killing the distribution service. */
  private static Optional<ResourceView> subscription(ApiClient api) {
    try {
      return api.subscriptions().stream().findFirst();
    } catch (UserError e) {
      return Optional.empty();
    }
  }

  private void line(
      String phase, String written, String applied, String waiting, String latency, String note) {
    out.println(
        String.format(
                Locale.ROOT,
                "%-13s %12s %17s %14s %9s   %s",
                phase,
                written,
                applied,
                waiting,
                latency,
                note)
            .stripTrailing());
  }

  private static void load(EmbeddedDatabase publisher) throws IOException {
    try (Connection connection = publisher.connect("postgres");
        Statement statement = connection.createStatement()) {
      statement.execute(resource("order-entry.sql"));
    } catch (SQLException e) {
      throw new UserError("cannot load the demo's schema: " + e.getMessage(), e);
    }
  }

  private static String resource(String name) throws IOException {
    try (InputStream in = requireNonNull(Demo.class.getResourceAsStream(name))) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
