package dev.broadsheet.system.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.cli.local.Installation;
import dev.broadsheet.cli.local.Memory;
import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.cli.local.Service;
import dev.broadsheet.cli.status.ApiClient;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** The three services and their broker, as real processes. Most tests share one. */
public final class Stack implements AutoCloseable {
  /** Everything that the processes print. */
  public static final Path LOG = Path.of("target", "services.log");

  /**
   * SCRAM costs each connection 15 ms, and tests make thousands. Those of the command line use it.
   */
  private static final String QUICK_LOGIN = "PLAIN";

  private static Stack shared;

  private final Path resources;
  private final Installation installation;

  /** Takes an outside Kafka, or null for the embedded one. */
  public Stack(Path logFile, String kafka, Map<String, String> settings)
      throws IOException, InterruptedException {
    this(logFile, kafka, settings, Memory.DEFAULT);
  }

  /** The same with another heap for each service, as {@code --memory} gives it. */
  public Stack(Path logFile, String kafka, Map<String, String> settings, Memory memory)
      throws IOException, InterruptedException {
    Path folder = Scratch.folder();
    resources = Files.createDirectory(folder.resolve("resources"));
    PrintStream log = new PrintStream(Files.newOutputStream(logFile), true, UTF_8);
    installation =
        Scratch.keep(
            () -> new Installation(resources, folder.resolve("data"), Ports.free(), log::println));
    installation.set("kafka.sasl.mechanism", QUICK_LOGIN);
    installation.set("broadsheet.deletion-delay", "2s");
    installation.set(
        "broadsheet.launcher", Project.file("broadsheet").toAbsolutePath().normalize().toString());
    settings.forEach(installation::set);
    installation.memory(memory);
    installation.start(kafka);
  }

  public static synchronized Stack get() {
    try {
      shared = shared == null ? new Stack(LOG, null, Map.of()) : shared;
      return shared;
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  public Path resources() {
    return resources;
  }

  public Installation installation() {
    return installation;
  }

  public KafkaProbe kafka() {
    Map<String, Object> client = new HashMap<>(installation.kafkaClient());
    client.replace("sasl.mechanism", QUICK_LOGIN);
    return new KafkaProbe(client);
  }

  public ApiClient api() {
    return installation.api();
  }

  public ProcessHandle process(Service service) {
    return installation.service(service).process();
  }

  /** Sends SIGKILL, and returns the moment the process is gone. */
  public void kill(Service service) {
    Await.until(() -> assertThat(process(service).isAlive()).isTrue());
    ProcessHandle victim = process(service);
    victim.destroyForcibly();
    victim.onExit().join();
  }

  /** Sends a signal by name, such as STOP or CONT. */
  public static void signal(String signal, ProcessHandle process)
      throws IOException, InterruptedException {
    assertThat(
            new ProcessBuilder("sh", "-c", "kill -" + signal + " " + process.pid())
                .start()
                .waitFor())
        .isZero();
  }

  @Override
  public void close() throws IOException {
    installation.close();
  }
}
