package dev.broadsheet.system.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.cli.local.Service;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.runtime.folder.DeletionRequest;
import dev.broadsheet.runtime.folder.RequestFolder;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One test's publication and subscriptions, as one file in the stack's folder. */
public final class Pipeline implements AutoCloseable {
  private static final AtomicInteger COUNT = new AtomicInteger();

  private final Stack stack;
  private final String name = "p" + COUNT.incrementAndGet();
  private final Map<String, Object> spec = new LinkedHashMap<>();
  private final List<Replica> replicas = new ArrayList<>();
  private final List<String> tables = new ArrayList<>();
  private final Map<String, String> annotations = new LinkedHashMap<>();
  private Database publisher;

  public Pipeline(Database publisher) {
    this(Stack.get(), publisher);
  }

  public Pipeline(Stack stack, Database publisher) {
    this.stack = stack;
    this.publisher = publisher;
    spec.put("publisher", Map.of("secretName", name));
    if (!publisher.engine().capture().isEmpty()) {
      spec.put("capture", publisher.engine().capture());
    }
  }

  /** Sets the articles to tables of the default schema. */
  public Pipeline tables(String... names) {
    return articles(
        Arrays.stream(names)
            .map(table -> new TableName(publisher.engine().schema(), table))
            .toList());
  }

  public Pipeline articles(List<TableName> names) {
    UnaryOperator<String> stored = publisher.engine()::stored;
    tables.clear();
    names.forEach(
        table -> tables.add(Database.quote(table.schema()) + "." + Database.quote(table.name())));
    return set(
        "articles",
        names.stream()
            .map(
                table ->
                    Map.of(
                        "schema", stored.apply(table.schema()), "name", stored.apply(table.name())))
            .toList());
  }

  /** Sets the articles to one table of the default schema, with more of an article's fields. */
  public Pipeline article(String table, Map<String, ?> fields) {
    Map<String, Object> article = new LinkedHashMap<>(fields);
    article.putAll(Map.of("schema", publisher.engine().schema(), "name", table));
    return tables(table).set("articles", List.of(article));
  }

  /** Adds an article of the default schema, with more of its fields. A table is compared. */
  public Pipeline also(String name, Map<String, ?> fields) {
    Map<String, Object> article = new LinkedHashMap<>(fields);
    article.putAll(Map.of("schema", publisher.engine().schema(), "name", name));
    if (!fields.containsKey("kind")) {
      tables.add(Database.quote(publisher.engine().schema()) + "." + Database.quote(name));
    }
    return set(
        "articles",
        Stream.concat(
                ((List<?>) spec.getOrDefault("articles", List.of())).stream(), Stream.of(article))
            .toList());
  }

  /** Adds a subscription that sends messages to a topic, which takes effect at the next save. */
  public Replica messages(String topic) {
    return replica(publisher).set("subscriber", null).set("messages", Map.of("topic", topic));
  }

  /** Deletes the Publication alone, and creates it again. */
  public Pipeline recreate() {
    Scratch.write(
        file(),
        Yaml.secret(name, publisher.secret())
            + replicas.stream().map(Replica::yaml).collect(joining()));
    Await.until(
        () -> assertThat(stack.api().publications()).noneMatch(it -> it.name().equals(name)));
    return save();
  }

  /** Publishes the default schema by wildcard, and compares these tables of it. */
  public Pipeline wholeSchema(String... compared) {
    return tables(compared).wildcards(publisher.engine().schema());
  }

  /** Publishes every table of some schemas. */
  public Pipeline wildcards(String... schemas) {
    return set(
        "articles", Stream.of(schemas).map(it -> Map.of("schema", it, "name", "*")).toList());
  }

  /** Sets a field of the publication's spec, or removes it. */
  public Pipeline set(String field, Object value) {
    spec.compute(field, (unused, old) -> value);
    return this;
  }

  /** Sets one of the annotations that start with broadsheet.dev, or removes it. */
  public Pipeline annotate(String request, String value) {
    annotations.compute("broadsheet.dev/" + request, (unused, old) -> value);
    return save();
  }

  public Pipeline through(Database samePublisher) {
    publisher = samePublisher;
    return this;
  }

  /** Adds a subscription, which takes effect at the next save. */
  public Replica replica(Database subscriber) {
    Replica replica = new Replica(this, name + "-s" + replicas.size(), subscriber);
    replicas.add(replica);
    return replica;
  }

  /**
   * Deletes one Subscription as {@code broadsheet delete} does, and keeps its Secret. Returns once
   * the deletion has begun.
   */
  public Pipeline remove(Replica replica) {
    return delete(replica, false);
  }

  /**
   * The same with {@code --abandon}, also for one that is being deleted. Returns once it is gone.
   */
  public Pipeline abandon(Replica replica) {
    return delete(replica, true);
  }

  private Pipeline delete(Replica replica, boolean abandon) {
    UUID uid = replica.status().uid().orElseThrow();
    replica.undeclare();
    save();
    try (RequestFolder.Held request =
        new RequestFolder(stack.installation().data())
            .hold(new DeletionRequest(Kind.Subscription, uid, abandon, ""))) {
      Await.until(
          () -> {
            request.touch();
            assertThat(stack.api().subscriptions())
                .filteredOn(it -> it.uid().equals(Optional.of(uid)))
                .allMatch(it -> !abandon && it.isBeingDeleted());
          });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  /** Adds a subscription, and waits until it is ready. */
  public Replica subscribe(Database subscriber) {
    return replica(subscriber).save().awaitReady();
  }

  public Pipeline save() {
    Scratch.write(file(), yaml());
    return this;
  }

  public String yaml() {
    return Yaml.secret(name, publisher.secret())
        + Yaml.resource("Publication", name, annotations, spec)
        + replicas.stream().map(Replica::yaml).collect(joining());
  }

  /** Does some work while capture cannot reach the publisher. */
  public void whileCutOff(Runnable work) {
    Database reachable = publisher;
    through(reachable.with("port", Ports.free())).save().awaitReason("Unreachable");
    work.run();
    through(reachable).save();
  }

  public Stack stack() {
    return stack;
  }

  public String name() {
    return name;
  }

  public ResourceView status() {
    return stack.api().publications().stream()
        .filter(it -> it.name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  public ResourceView awaitReason(String reason) {
    return awaitReason(this::status, reason);
  }

  public Pipeline awaitReady() {
    awaitReason("Replicating");
    return this;
  }

  /** The publication's topic of a kind, such as {@code commands}. */
  public String topic(String kind) {
    return kafka().topics("." + name + ".").stream()
        .filter(topic -> topic.contains("." + kind + "."))
        .findFirst()
        .orElseThrow();
  }

  /** A topic of the whole installation, such as {@code catalog}. The broker may hold others'. */
  public String sharedTopic(String kind) {
    String commands = topic("commands");
    return commands.substring(0, commands.indexOf('.') + 1) + kind;
  }

  public KafkaProbe kafka() {
    return stack.kafka();
  }

  /** Waits until a subscriber's published tables hold exactly the publisher's rows. */
  void awaitSame(Replica replica, String... ignoredColumns) {
    for (String table : tables) {
      List<String> columns = new ArrayList<>(publisher.columns(table));
      Arrays.stream(ignoredColumns).map(Database::quote).forEach(columns::remove);
      List<String> expected = publisher.content(table, columns);
      replica.await(
          () -> {
            List<String> actual = replica.database().content(table, columns);
            if (!actual.equals(expected)) {
              throw new AssertionError(
                  table
                      + " has "
                      + actual.size()
                      + " rows of "
                      + expected.size()
                      + "; missing "
                      + sample(expected, actual)
                      + ", extra "
                      + sample(actual, expected)
                      + "; "
                      + replica.status().json().path("status"));
            }
          });
    }
  }

  private static List<String> sample(List<String> these, List<String> butNot) {
    Set<String> excluded = new HashSet<>(butNot);
    return these.stream().filter(row -> !excluded.contains(row)).limit(3).toList();
  }

  static ResourceView awaitReason(Supplier<ResourceView> status, String reason) {
    AtomicReference<ResourceView> seen = new AtomicReference<>();
    StopGuard.await(
        status,
        reason,
        () -> {
          seen.set(status.get());
          assertThat(seen.get().reason()).as(seen.get().message()).isEqualTo(reason);
        });
    return seen.get();
  }

  private Path file() {
    return stack.resources().resolve(name + ".yaml");
  }

  @Override
  public void close() throws IOException {
    Files.deleteIfExists(file());
  }

  /** A counter of what the publication's snapshots have put into Kafka: rows or bytes. */
  public long snapshotted(String unit) {
    return sent(Agent.SNAPSHOT, unit);
  }

  /** The same for either of capture's agents. */
  public long sent(Agent agent, String unit) {
    URI metrics =
        URI.create(
            "http://%s:%d/q/metrics"
                .formatted(Ports.LOOPBACK, stack.installation().metricsPort(Service.CAPTURE)));
    try (InputStream in = metrics.toURL().openStream()) {
      return new String(in.readAllBytes(), UTF_8)
          .lines()
          .filter(
              it -> it.startsWith("broadsheet_" + unit + "_total{agent=\"" + agent.label() + "\""))
          .filter(it -> it.contains("/" + name() + "\""))
          .mapToLong(it -> (long) Double.parseDouble(it.substring(it.lastIndexOf(' '))))
          .sum();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
