package dev.broadsheet.system.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.broadsheet.cli.local.KafkaVariables;
import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.cli.local.Tokens;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.KafkaProbe;
import dev.broadsheet.system.harness.Program;
import dev.broadsheet.system.harness.Project;
import dev.broadsheet.system.harness.Scratch;
import dev.broadsheet.system.harness.Stack;
import dev.broadsheet.system.harness.Yaml;
import dev.broadsheet.system.postgres.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Order(1)
@Execution(ExecutionMode.SAME_THREAD)
class CommandLineIT {
  /** Root gives its rights up for it. */
  @Test
  void packagesDemoEndsWithMatchingDatabasesAndLeavesNoServer() throws Exception {
    String name = "broadsheet-" + System.getProperty("broadsheet.version");
    assumeTrue(
        Files.exists(Project.file("cli/target/" + name + ".tar.gz")),
        "this build makes no package");
    Path folder =
        Files.setPosixFilePermissions(
            Scratch.folder(), PosixFilePermissions.fromString("rwxr-xr-x"));
    Path place = Files.createDirectory(folder.resolve("my tools"));
    Program.run("", "tar", "-xzf", Project.file("cli/target/" + name + ".tar.gz"), "-C", place)
        .succeeded();
    assertThat(Files.size(Project.file("cli/target/" + name + ".tar.gz"))).isLessThan(150_000_000);
    List<String> launcher =
        new ArrayList<>(
            System.getProperty("user.name").equals("root")
                ? List.of(
                    "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "env", "-C", "/")
                : List.of());
    launcher.add(
        Files.createSymbolicLink(folder.resolve("link"), place.resolve(name + "/bin/broadsheet"))
            .toString());
    assertThat(new Command(launcher, Map.of(), "--version").finish(0))
        .isEqualToIgnoringNewLines(name.replaceFirst("-", " "));
    try (Command demo = new Command(launcher, Map.of(), "demo", "--seconds", 2)) {
      String output = demo.finish(0);

      assertThat(output)
          .contains(
              "Monitor:    http://127.0.0.1:",
              "Replicating",
              "shop.order_line",
              "The databases match.");
      List<Integer> ports =
          Pattern.compile("-p (\\d+)")
              .matcher(output)
              .results()
              .map(found -> Integer.valueOf(found.group(1)))
              .toList();
      assertThat(ports).hasSize(2).allMatch(Ports::isFree);
    }
  }

  @Test
  void systemdFindsNoFaultInTheUnit() throws IOException {
    assumeTrue(Program.isInstalled("systemd-analyze"), "needs systemd-analyze");
    Path unit =
        Files.writeString(
            Scratch.folder().resolve("broadsheet.service"),
            Project.text("cli/src/main/package/broadsheet.service")
                .replace("/opt/broadsheet/bin/broadsheet", Project.file("broadsheet").toString()));

    assertThat(Program.run("", "systemd-analyze", "verify", unit).succeeded())
        .doesNotContain("broadsheet");
  }

  @Test
  void demosDatabasesNeedThePasswordThatOnlyItsOwnerCanRead() throws Exception {
    try (Command demo = new Command("demo", "--port", Ports.free())) {
      Await.until(() -> assertThat(demo.output()).contains("#token="));

      assertThat(
              Pattern.compile("PGPASSFILE=(\\S+) psql .* -p (\\d+)")
                  .matcher(demo.output())
                  .results())
          .hasSize(2)
          .allSatisfy(
              line -> {
                Path file = Path.of(line.group(1));
                String password = Files.readString(file).strip().replaceFirst(".*:", "");
                String url = "jdbc:postgresql://127.0.0.1:" + line.group(2) + "/postgres";
                DriverManager.getConnection(url, "postgres", password).close();
                assertThatThrownBy(() -> DriverManager.getConnection(url, "postgres", "wrong"))
                    .hasMessageContaining("password authentication failed");
                assertThat(
                        PosixFilePermissions.toString(
                            Files.getPosixFilePermissions(file.getParent())))
                    .isEqualTo("rwx------");
                assertThat(demo.output()).doesNotContain(password);
                assertThat(
                        demo.process()
                            .descendants()
                            .flatMap(it -> it.info().commandLine().stream()))
                    .isNotEmpty()
                    .noneMatch(it -> it.contains(password));
              });
      Await.until(() -> assertThat(demo.output()).contains("Replicating"));
    }
  }

  @Test
  void runKeepsItsDataWhenEverythingIsKilledAndLeavesNoProcess() throws Exception {
    Database publisher =
        Postgres.ENGINE
            .newPublisher()
            .run("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    Database subscriber = Postgres.ENGINE.newSubscriber();
    Path folder = Files.createDirectory(Scratch.folder().resolve("my ${resources}, copy"));
    Files.writeString(folder.resolve("all.yaml"), Yaml.pair("sales", publisher, subscriber));
    Path data = Scratch.folder();
    int port = Ports.free();

    try (Command run = new Command("run", folder, "--data", data, "--port", port)) {
      awaitReady(port);
      assertThat(new Command("status", "--port", port).finish(0))
          .containsPattern("sales +sales +Replicating +yes +[\\d.]+ s +0 +\\w+/\\w+");
      subscriber.run("INSERT INTO t VALUES (5)");
      publisher.run("INSERT INTO t VALUES (5)");
      Await.until(
          () ->
              assertThat(Tokens.client(port).subscriptions().get(0).reason())
                  .isEqualTo("DuplicateKey"));
      assertThat(new Command("commands", "sales", "--port", port).finish(0))
          .containsPattern(
              "-- Transaction (\\S+), committed .*\\nINSERT INTO public.t \\(id\\) VALUES \\(5\\); -- \\1#1");
      publisher.run("DELETE FROM t WHERE id = 5");
      subscriber.run("DELETE FROM t WHERE id = 5");
      assertThat(new Command("run", folder, "--data", data, "--port", Ports.free()).finish(1))
          .contains("another run is using");
      assertThat(new Command("run", folder, "--port", port).finish(1))
          .contains("port " + port + " is in use");
      List<ProcessHandle> children = run.process().children().toList();
      assertThat(children).hasSize(4);

      run.process().destroyForcibly();
      children.stream()
          .filter(child -> child.info().commandLine().orElse("").contains("Broker"))
          .forEach(ProcessHandle::destroyForcibly);
      Await.until(() -> assertThat(children).noneMatch(CommandLineIT::isRunning));
    }

    subscriber.run("INSERT INTO t VALUES (-1)");
    publisher.run("INSERT INTO t VALUES (2)");
    List<ProcessHandle> children;
    try (Command run = new Command("run", folder, "--data", data, "--port", port)) {
      Await.until(
          () ->
              assertThat(subscriber.rows("SELECT id FROM t ORDER BY id"))
                  .containsExactly("-1", "1", "2"));
      children = run.process().children().toList();
    }
    assertThat(children).hasSize(4).noneMatch(ProcessHandle::isAlive);
    assertThat(
            new Command(
                    "run", folder, "--data", data, "--port", port, "--kafka", "127.0.0.1:" + port)
                .finish(1))
        .contains("a run without --kafka");
    dropSlots(publisher);
  }

  @Test
  void secondRunSharesTheMachineAndAnOutsideBrokerAndTrimsItsCommands() throws Exception {
    Database publisher =
        Postgres.ENGINE
            .newPublisher()
            .run("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    Database subscriber = Postgres.ENGINE.newSubscriber();
    Path folder = Scratch.folder();
    Files.writeString(folder.resolve("all.yaml"), Yaml.pair("second", publisher, subscriber));
    Files.writeString(folder.resolve("broken.yaml"), "kind: [");
    int port = Ports.free();

    String kafka = Stack.get().installation().kafka();
    Object[] arguments = {"run", folder, "--port", port, "--kafka", kafka};

    Map<String, String> environment = KafkaVariables.of(Stack.get().installation().kafkaClient());
    environment.put("BROADSHEET_MINIMUM_RETENTION", "1s");

    try (Command run = new Command(environment, arguments)) {
      awaitReady(port);

      assertThat(run.process().children()).hasSize(3);
      assertThat(subscriber.rows("SELECT id FROM t")).containsExactly("1");
      assertThat(new Command("status", "--port", port).finish(0))
          .contains("broken.yaml:1: not valid YAML");
      assertThat(Tokens.client(port).publications()).hasSize(1);
      assertThat(Stack.get().api().publications()).noneMatch(it -> it.name().equals("second"));

      KafkaProbe probe = Stack.get().kafka();
      String commands =
          probe.topics(".second.").stream()
              .filter(it -> it.contains(".commands."))
              .findFirst()
              .orElseThrow();
      publisher.run("INSERT INTO t VALUES (2)");
      Await.until(() -> assertThat(subscriber.number("SELECT count(*) FROM t")).isEqualTo(2));
      Await.until(
          () ->
              assertThat(probe.read(commands))
                  .as("trimmed to the last record")
                  .singleElement()
                  .matches(record -> record.offset() > 0));
      publisher.run("INSERT INTO t VALUES (3)");
      Await.until(() -> assertThat(subscriber.number("SELECT count(*) FROM t")).isEqualTo(3));
    }
    dropSlots(publisher);
  }

  @Test
  void helpHasExamplesAndCompletionOffersTheOptions() throws Exception {
    assertThat(new Command("validate", "--help").finish(0))
        .contains("Exit status:", "Examples:", "broadsheet validate reports");
    String script = new Command("completion").standardOutput();
    assertThat(
            Program.run(
                    script
                        + "\nCOMP_WORDS=(broadsheet status --j); COMP_CWORD=2; COMP_LINE='broadsheet status --j'; _complete_broadsheet; echo $COMPREPLY",
                    "bash")
                .output())
        .endsWith("--json");
  }

  @Test
  void mistakeGetsOneLineWithItsRemedy() throws Exception {
    assertThat(new Command("stats").finish(2)).contains("Did you mean").doesNotContain("Exception");
    assertThat(new Command("status", "--port", Ports.free()).finish(1))
        .contains("Start broadsheet run")
        .hasLineCount(1);
    assertThat(new Command("run", "no-such-folder").finish(1))
        .contains("is not a folder")
        .hasLineCount(1);
    assertThat(
            new Command("run", Scratch.folder(), "--port", Ports.free(), "--kafka", "no-port")
                .finish(1))
        .contains("HOST:PORT")
        .hasLineCount(1);
    assertThat(new Command("demo", "--port", 70_000).finish(1))
        .contains("--port must be")
        .hasLineCount(1);
  }

  private static void awaitReady(int port) {
    Await.until(
        () ->
            assertThat(Tokens.client(port).subscriptions())
                .singleElement()
                .matches(ResourceView::isReady));
  }

  /** An orphan that has exited stays listed, without a command, where nothing reaps it. */
  private static boolean isRunning(ProcessHandle process) {
    return process.isAlive() && process.info().command().isPresent();
  }

  static void dropSlots(Database publisher) {
    Await.until(
        () ->
            publisher.run(
                "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database()"));
  }
}
