package dev.broadsheet.system.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.broadsheet.cli.control.FolderResources;
import dev.broadsheet.cli.local.Broker;
import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.cli.local.Tokens;
import dev.broadsheet.cli.status.ApiClient;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.runtime.http.ApiToken;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.KafkaProbe;
import dev.broadsheet.system.harness.Program;
import dev.broadsheet.system.harness.Scratch;
import dev.broadsheet.system.harness.Yaml;
import dev.broadsheet.system.postgres.Postgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a run shows to those who have neither its data folder nor its token. */
@Execution(ExecutionMode.SAME_THREAD)
class PrivacyIT {
  private static final String KEY = "private-key";
  private static final int PORT = Ports.free();

  private static Path data;
  private static Database publisher;
  private static Command run;

  /**
   * Starts on a data folder as the first release left it, and stops at a row that has a key to
   * show.
   */
  @BeforeAll
  static void start() throws Exception {
    publisher = Postgres.ENGINE.newPublisher().run("CREATE TABLE t (id text PRIMARY KEY)");
    Database subscriber = Postgres.ENGINE.newSubscriber();
    Path folder = Files.createDirectory(Scratch.folder().resolve("my ${resources}"));
    Files.writeString(folder.resolve("all.yaml"), Yaml.pair("private", publisher, subscriber));
    data = folder.resolve(".broadsheet");
    startAndStopWithoutALogin(Files.createDirectories(data.resolve("kafka")).toString());
    Files.writeString(
        data.resolve("installation.properties"), "format=1\ntopic-prefix=broadsheet-0a1b2c3d\n");
    Program.run("", "chmod", "-R", "go+rX", data).succeeded();

    run = new Command("run", folder, "--port", PORT);
    ApiClient api = Tokens.client(PORT);
    Await.until(
        () ->
            assertThat(new FolderResources(api).named(Kind.Subscription, "private").isReady())
                .as(run.output())
                .isTrue());
    List.of(subscriber, publisher).forEach(it -> it.run("INSERT INTO t VALUES ('" + KEY + "')"));
    Await.until(
        () ->
            assertThat(new FolderResources(api).named(Kind.Subscription, "private").reason())
                .isEqualTo("DuplicateKey"));
  }

  private static void startAndStopWithoutALogin(String folder) throws Exception {
    String address = Ports.LOOPBACK + ":" + Ports.free();
    KafkaRaftServer broker =
        Broker.start(folder, Broker.settings(folder, address, Ports.LOOPBACK + ":" + Ports.free()));
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", address))) {
      admin.createTopics(List.of(new NewTopic("earlier", 1, (short) 1))).all().get();
      new KafkaProbe(address).write("earlier", null, KEY.getBytes(UTF_8));
    } finally {
      broker.shutdown();
      broker.awaitShutdown();
    }
  }

  @AfterAll
  static void stop() {
    run.close();
    CommandLineIT.dropSlots(publisher);
  }

  @Test
  void dataFolderOfAnEarlierReleaseIsClosedWithAllThatIsInIt() throws IOException {
    try (Stream<Path> entries = Files.list(data)) {
      assertThat(Stream.concat(Stream.of(data), entries))
          .contains(data.resolve("kafka"), data.resolve("scratch"), data.resolve("api-token"))
          .allSatisfy(
              it ->
                  assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(it)))
                      .as(it.toString())
                      .endsWith("------"));
    }
  }

  @Test
  void brokerAndControllerAnswerOnlyToThePasswordInTheDataFolder() throws Exception {
    Map<String, Object> client = client();
    assertThat(new KafkaProbe(client).topics(".catalog"))
        .containsExactly("broadsheet-0a1b2c3d.catalog");

    assertThat(new KafkaProbe(client).read("earlier"))
        .singleElement()
        .extracting(it -> new String(it.value(), UTF_8))
        .isEqualTo(KEY);

    List<String> broker =
        arguments().filter(it -> it.contains(Broker.class.getName())).findFirst().orElseThrow();
    String controller = Ports.LOOPBACK + ":" + broker.get(broker.size() - 1);
    for (Map<String, Object> address :
        List.of(
            Map.of("bootstrap.servers", client.get("bootstrap.servers")),
            Map.<String, Object>of("bootstrap.controllers", controller))) {
      Map<String, Object> login = new HashMap<>(client);
      login.remove("bootstrap.servers");
      login.putAll(address);
      assertThat(clusterId(login, 60_000)).isNotEmpty();

      assertThatThrownBy(() -> clusterId(address, 1500))
          .hasCauseInstanceOf(org.apache.kafka.common.errors.TimeoutException.class);
      login.compute(
          "sasl.jaas.config", (key, jaas) -> jaas.toString().replace(password(client), "wrong"));
      for (String mechanism : List.of("SCRAM-SHA-512", "PLAIN")) {
        login.put("sasl.mechanism", mechanism);
        assertThatThrownBy(() -> clusterId(login, 60_000))
            .hasCauseInstanceOf(AuthenticationException.class);
      }
    }
  }

  @Test
  void noProcessShowsAPasswordOrTheTokenInItsArguments() throws IOException {
    assertThat(arguments()).hasSize(4);
    assertThat(arguments().toList().toString()).doesNotContain(password(client()), token());
    assertThat(run.output())
        .doesNotContain(password(client()))
        .contains("http://127.0.0.1:" + PORT + "/#token=" + token());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "subscriptions",
        "subscriptions/default/private/history",
        "subscriptions/default/private/commands"
      })
  void apiShowsKeysOnlyToTheToken(String route) throws IOException {
    String path = "/api/v1/" + route;
    assertThat(get(PORT, path, "Host: 127.0.0.1", "Authorization: Bearer " + token()))
        .contains(KEY, "no-store");
    for (String other :
        List.of(
            "Accept: */*",
            "Authorization: Bearer " + token().substring(1),
            "Authorization: Signed 00")) {
      assertThat(get(PORT, path, "Host: 127.0.0.1", other))
          .contains(" 200 OK", "public.t")
          .doesNotContain(KEY);
    }
  }

  @Test
  void ownersCommandsNeedOnlyThePort() throws Exception {
    assertThat(new Command("status", "--port", PORT).finish(0)).contains(KEY);
    assertThat(new Command("commands", "private", "--port", PORT).finish(0)).contains(KEY);
    assertThat(get(PORT, "/api/v1/installation", "Host: localhost"))
        .contains("version")
        .doesNotContain("resources");
  }

  @Test
  void everyPortRefusesARequestThatIsAddressedToAnotherName() throws IOException {
    Map<Integer, List<String>> paths =
        new HashMap<>(Map.of(PORT, List.of("/", "/api/v1/subscriptions", "/api/v1/openapi")));
    arguments()
        .flatMap(List::stream)
        .filter(it -> it.startsWith("-Dquarkus.management.port="))
        .forEach(
            it ->
                paths.put(
                    Integer.valueOf(it.split("=")[1]), List.of("/q/metrics", "/q/health/live")));
    assertThat(paths).hasSize(4);

    for (int port : paths.keySet()) {
      for (String path : paths.get(port)) {
        for (String host : List.of("127.0.0.1:" + port, "LocalHost:1234", "[::1]")) {
          assertThat(get(port, path, "Host: " + host)).as(host + path).startsWith("HTTP/1.1 200");
        }
        for (String host :
            List.of(
                "example.test:" + port,
                "127.0.0.1.example.test",
                "localhost.example.test",
                "a_b.example.test")) {
          assertThat(get(port, path, "Host: " + host, "Authorization: Bearer " + token()))
              .as(host + path)
              .matches("(?s)HTTP/1.1 40[03].*");
        }
      }
    }
  }

  /** Another program has a port, and passes on the challenge of the real service. */
  @Test
  void whatElseListensOnAPortIsGivenNothingThatOpensTheApi() throws IOException {
    String challenge =
        get(PORT, "/api/v1/problems", "Host: localhost")
            .replaceFirst("(?si).*" + ApiToken.CHALLENGE + ": (\\S+).*", "$1");
    int port = Ports.free();
    List<String> received = new CopyOnWriteArrayList<>();
    AtomicReference<String> offered = new AtomicReference<>(challenge);
    HttpServer other = HttpServer.create(new InetSocketAddress(Ports.LOOPBACK, port), 0);
    other.createContext(
        "/",
        exchange -> {
          received.addAll(exchange.getRequestHeaders().getOrDefault("Authorization", List.of()));
          exchange.getResponseHeaders().add(ApiToken.CHALLENGE, offered.get());
          exchange.sendResponseHeaders(200, 2);
          exchange.getResponseBody().write("[]".getBytes(UTF_8));
          exchange.close();
        });
    other.start();
    try {
      Tokens.client(port).problems();
      ApiClient owner = new ApiClient(port, new ApiToken(token()));
      owner.problems();
      assertThat(received).isEmpty();

      offered.set(challenge.replace(":" + PORT, ":" + port));
      owner.problems();
    } finally {
      other.stop(0);
    }
    assertThat(received).singleElement().asString().doesNotContain(token());
    assertThat(
            get(
                PORT,
                "/api/v1/subscriptions",
                "Host: localhost",
                "Authorization: " + received.get(0)))
        .contains("DuplicateKey")
        .doesNotContain(KEY);
  }

  private static Stream<List<String>> arguments() {
    return run.process().children().map(PrivacyIT::arguments);
  }

  /** Java gives none of them if they are long, as a class path makes them. */
  private static List<String> arguments(ProcessHandle process) {
    try {
      return List.of(Files.readString(Path.of("/proc/" + process.pid() + "/cmdline")).split("\0"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String token() throws IOException {
    return Files.readString(data.resolve("api-token")).strip();
  }

  private static Map<String, Object> client() throws IOException {
    return Utils.propsToMap(Utils.loadProps(data.resolve("kafka-client.properties").toString()));
  }

  private static String password(Map<String, Object> client) {
    return client.get("sasl.jaas.config").toString().replaceFirst(".*password=\"(\\w+)\".*", "$1");
  }

  private static String clusterId(Map<String, Object> client, int millis)
      throws ExecutionException, InterruptedException {
    try (Admin admin = Admin.create(client)) {
      return admin
          .describeCluster(new DescribeClusterOptions().timeoutMs(millis))
          .clusterId()
          .get();
    }
  }

  /** Java's HTTP clients do not let the Host header be set. */
  private static String get(int port, String path, String... headers) throws IOException {
    try (Socket socket = new Socket(Ports.LOOPBACK, port)) {
      socket
          .getOutputStream()
          .write(
              ("GET "
                      + path
                      + " HTTP/1.1\r\n"
                      + String.join("\r\n", headers)
                      + "\r\nConnection: close\r\n\r\n")
                  .getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }
}
