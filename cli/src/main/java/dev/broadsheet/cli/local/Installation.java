package dev.broadsheet.cli.local;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.cli.process.Cleanup;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.cli.status.ApiClient;
import dev.broadsheet.runtime.PrivateFiles;
import dev.broadsheet.runtime.http.ApiToken;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** The three services and their broker, each a process, on one folder of resources. */
public final class Installation implements AutoCloseable {
  private static final Duration STARTUP = Duration.ofMinutes(2);

  private final Path resources;
  private final DataFolder data;
  private final int port;
  private final Consumer<String> log;
  private final ApiClient api;
  private final Map<Service, Child> services = new EnumMap<>(Service.class);
  private final Map<Service, Integer> metricsPorts = new ConcurrentHashMap<>();
  private final Map<String, String> settings = new LinkedHashMap<>();
  private final Cleanup children = new Cleanup();
  private @Nullable Child broker;
  private String kafka = "";
  private Map<String, String> login = Map.of();
  private volatile Memory memory = Memory.DEFAULT;

  /** Takes the data folder's lock, and starts nothing yet. */
  public Installation(Path resources, Path data, int port, Consumer<String> log) {
    this.port = Ports.claim(port);
    this.resources = resources.toAbsolutePath();
    this.data = new DataFolder(data);
    this.log = log;
    this.api = new ApiClient(port, this.data.token());
  }

  /**
   * Starts everything, and returns when the API answers.
   *
   * @param outsideKafka a broker's address, or null for the embedded one
   */
  public void start(@Nullable String outsideKafka) throws IOException, InterruptedException {
    if (outsideKafka == null && File.separatorChar == '\\') {
      throw new UserError(
          "Kafka's broker stops on Windows whenever a topic is deleted, as one is after each copy. Give --kafka a broker that runs elsewhere, or run this under WSL.");
    }
    data.requireSameBroker(outsideKafka == null);
    if (outsideKafka == null) {
      startBroker();
      awaitBroker();
    } else {
      kafka = outsideKafka;
      data.requireSameCluster(new KafkaConnection(kafka).connect());
    }
    for (Service service : Service.values()) {
      Child child = startInstance(service, "local");
      synchronized (services) {
        services.put(service, child);
      }
    }
    Instant deadline = Instant.now().plus(STARTUP);
    while (!api.answers()) {
      if (Instant.now().isAfter(deadline)) {
        throw new UserError("the distribution service did not start; its output says why.");
      }
      Thread.sleep(100);
    }
  }

  /** Starts one more instance of a service. Only the first of distribution has the API's port. */
  public Child startInstance(Service service, String instance) throws IOException {
    List<String> arguments =
        new ArrayList<>(
            Service.arguments(
                data.path(),
                kafka,
                resources,
                data.path(),
                data.topicPrefix(),
                instance.equals("local") ? metricsPort(service) : Ports.free()));
    arguments.add("-Dbroadsheet.instance=" + instance);
    // Even the default one, or a remedy that is pasted after this run has ended could reach a
    // cluster.
    arguments.add("-Dbroadsheet.command-port=" + port);
    settings.forEach((name, value) -> arguments.add("-D" + name + "=" + value));
    // For Kafka's settings, Quarkus lets a variable win over a system property.
    Map<String, String> unset = new HashMap<>(login);
    unset.keySet().removeIf(it -> settings.containsKey("kafka." + it));
    Map<String, String> environment = KafkaVariables.of(unset);
    environment.putAll(service.environment());
    if (service == Service.DISTRIBUTION) {
      environment.put(ApiToken.VARIABLE, data.token().value());
      arguments.add("-Dquarkus.http.host=" + Ports.LOOPBACK);
      arguments.add(Service.API_PORT + (instance.equals("local") ? port : Ports.free()));
    }

    return children.start(
        () ->
            new Child(
                service.toString(),
                data.path(),
                () -> service.command(memory, arguments),
                environment,
                log));
  }

  /** Gives a setting to every instance that is started from now on. */
  public void set(String name, String value) {
    settings.put(name, value);
  }

  /** Gives this heap to every instance that is started from now on. */
  public void memory(Memory heap) {
    memory = heap;
  }

  public Path data() {
    return data.path();
  }

  public ApiClient api() {
    return api;
  }

  /** Puts the services' metrics on three ports in a row, instead of on any that are free. */
  public void serveMetricsFrom(int first) {
    int wanted = first;
    for (Service service : Service.values()) {
      if (first < 1 || wanted > 65_535 || wanted == port || !Ports.reserve(wanted)) {
        throw new UserError(
            "--metrics-port takes three free ports in a row, and " + wanted + " is not one.");
      }
      metricsPorts.put(service, wanted++);
    }
  }

  public int metricsPort(Service service) {
    return metricsPorts.computeIfAbsent(service, unused -> Ports.free());
  }

  public String kafka() {
    return kafka;
  }

  /** What a client of its broker needs: the address, and the embedded broker's login. */
  public Map<String, String> kafkaClient() {
    Map<String, String> client = new HashMap<>(login);
    client.put(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG, kafka);
    return client;
  }

  /** Replication Monitor's link. A browser does not send the part that has the token. */
  public String monitor() {
    return api.monitor() + "#token=" + data.token().value();
  }

  public Child service(Service service) {
    synchronized (services) {
      return requireNonNull(services.get(service));
    }
  }

  /** The embedded broker, if there is one. */
  public Optional<Child> broker() {
    return Optional.ofNullable(broker);
  }

  private void startBroker() throws IOException {
    data.requireRoom();
    int clients = Ports.free();
    BrokerLogin required = new BrokerLogin(Passwords.generate());
    kafka = Ports.LOOPBACK + ":" + clients;
    login = required.client();
    PrivateFiles.folder(data.kafka());
    data.describeBroker(kafkaClient());
    List<String> arguments =
        List.of(
            "-cp",
            System.getProperty("java.class.path"),
            Broker.class.getName(),
            data.kafka().toString(),
            Integer.toString(clients),
            Integer.toString(Ports.free()));
    broker =
        children.start(
            () ->
                new Child(
                    "kafka",
                    data.path(),
                    () -> Service.java("384m", arguments),
                    Map.of(BrokerLogin.VARIABLE, required.password()),
                    log));
  }

  private void awaitBroker() throws InterruptedException {
    try {
      new KafkaConnection(kafka, login).clusterId(STARTUP);
    } catch (ExecutionException | KafkaException e) {
      throw new UserError("no Kafka broker answers at " + kafka + ". Its output says why.", e);
    }
  }

  @Override
  public void close() throws IOException {
    synchronized (services) {
      services.values().forEach(Child::signal);
    }
    children.close();
    data.close();
  }
}
