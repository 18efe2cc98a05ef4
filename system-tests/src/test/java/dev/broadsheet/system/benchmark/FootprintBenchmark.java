package dev.broadsheet.system.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.broadsheet.cli.local.Installation;
import dev.broadsheet.cli.local.KafkaVariables;
import dev.broadsheet.cli.local.Memory;
import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.cli.local.Service;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Project;
import dev.broadsheet.system.harness.Scratch;
import dev.broadsheet.system.harness.Yaml;
import dev.broadsheet.system.postgres.Postgres;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each service's start-up time and idle memory, native beside JVM. The method is in
 * docs/internals/performance.md.
 */
class FootprintBenchmark {
  private static final int STARTS = 5;
  private static final int IDLE_SECONDS = 60;

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  @Execution(ExecutionMode.SAME_THREAD)
  void startUpAndIdleMemory(boolean executable) throws Exception {
    assumeTrue(
        !executable || Files.exists(Project.file("apply-service/target/service-runner")),
        "needs mvn package -Dnative");
    String usual = System.setProperty("broadsheet.native", String.valueOf(executable));
    Database publisher =
        Postgres.ENGINE
            .newPublisher()
            .run("CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    Path resources = Scratch.folder();
    Files.writeString(
        resources.resolve("idle.yaml"),
        Yaml.pair("idle", publisher, Postgres.ENGINE.newSubscriber()));
    try (Installation installation =
        new Installation(resources, Scratch.folder(), Ports.free(), line -> {})) {
      installation.start(null);
      Await.until(
          () ->
              assertThat(installation.api().subscriptions())
                  .singleElement()
                  .matches(ResourceView::isReady));
      for (int second = 0; second < IDLE_SECONDS; second += 5) {
        Thread.sleep(5000);
        Stream.of(Service.values())
            .forEach(it -> assertThat(answers(installation.metricsPort(it), "metrics")).isTrue());
      }
      for (Service service : Service.values()) {
        long resident = Usage.megabytes(installation.service(service).process(), "VmRSS");
        List<Long> millis = new ArrayList<>();
        for (int start = 0; start < STARTS; start++) {
          millis.add(millisUntilReady(service, installation.kafkaClient()));
        }
        Bench.line(
            "%s %s: %d MB resident; ready after %s ms",
            executable ? "Native" : "JVM", service, resident, millis.stream().sorted().toList());
      }
    } finally {
      System.setProperty("broadsheet.native", String.valueOf(usual));
    }
  }

  private long millisUntilReady(Service service, Map<String, String> kafka) throws Exception {
    int port = Ports.free();
    List<String> command =
        service.command(
            Memory.DEFAULT,
            List.of(
                "-Dbroadsheet.resources=" + Scratch.folder(),
                "-Dquarkus.management.host=" + Ports.LOOPBACK,
                "-Dquarkus.management.port=" + port,
                "-Dquarkus.http.host=" + Ports.LOOPBACK,
                "-Dquarkus.http.port=" + Ports.free()));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().putAll(KafkaVariables.of(kafka));
    long began = System.nanoTime();
    Process process =
        builder.redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.DISCARD).start();
    try {
      while (!answers(port, "health/ready")) {
        assertThat(process.isAlive()).isTrue();
        Thread.sleep(5);
      }
      return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - began);
    } finally {
      process.destroyForcibly().waitFor();
    }
  }

  private boolean answers(int port, String route) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create("http://" + Ports.LOOPBACK + ":" + port + "/q/" + route))
            .build();
    return http.sendAsync(request, HttpResponse.BodyHandlers.discarding())
        .thenApply(it -> it.statusCode() == 200)
        .exceptionally(error -> false)
        .join();
  }
}
