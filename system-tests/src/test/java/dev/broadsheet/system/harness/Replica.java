package dev.broadsheet.system.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.cli.status.ResourceView;
import java.util.LinkedHashMap;
import java.util.Map;
import org.awaitility.core.ThrowingRunnable;

/** One subscription of a pipeline, and its database. */
public final class Replica {
  private final Pipeline pipeline;
  private final String name;
  private final Map<String, Object> spec = new LinkedHashMap<>();
  private final Map<String, String> annotations = new LinkedHashMap<>();
  private Database database;
  private boolean declared = true;

  Replica(Pipeline pipeline, String name, Database database) {
    this.pipeline = pipeline;
    this.name = name;
    this.database = database;
    spec.put("publication", pipeline.name());
    spec.put("subscriber", Map.of("secretName", name));
  }

  /** Sets a field of the spec, or removes it. */
  public Replica set(String field, Object value) {
    spec.compute(field, (unused, old) -> value);
    return this;
  }

  /** Sets one of the annotations that start with broadsheet.dev. */
  public Replica annotate(String request, String value) {
    annotations.put("broadsheet.dev/" + request, value);
    return save();
  }

  /** Asks for a validation or a repair, and returns its outcome. */
  public JsonNode check(String request, String value) {
    return annotate(request, value).awaitOutcome(value);
  }

  public JsonNode awaitOutcome(String value) {
    await(
        () -> {
          ResourceView status = status();
          assertThat(status.status("validation").path("request").asText())
              .as(status.message())
              .isEqualTo(value);
          assertThat(status.status("validation").path("result").asText())
              .as(status.message())
              .isNotEqualTo("Running");
        });
    return status().status("validation");
  }

  /** Waits until a query on the subscriber gives exactly these rows. */
  public Replica awaitRows(String query, String... rows) {
    await(
        () ->
            assertThat(database.rows(query))
                .as(() -> status().reason() + " " + status().message())
                .containsExactlyInAnyOrder(rows));
    return this;
  }

  public Replica through(Database sameSubscriber) {
    database = sameSubscriber;
    return this;
  }

  public Replica save() {
    pipeline.save();
    return this;
  }

  public String name() {
    return name;
  }

  public Database database() {
    return database;
  }

  public ResourceView status() {
    return pipeline.stack().api().subscriptions().stream()
        .filter(it -> it.name().equals(name))
        .findFirst()
        .orElseThrow();
  }

  public JsonNode tables() {
    return pipeline.stack().api().tables(status());
  }

  public ResourceView awaitReason(String reason) {
    return Pipeline.awaitReason(this::status, reason);
  }

  public Replica awaitReady() {
    awaitReason("Replicating");
    return this;
  }

  /** Waits until one of its notices has all of some texts. */
  public Replica awaitNotice(String... texts) {
    Await.until(
        () ->
            assertThat(status().status("notices"))
                .anySatisfy(it -> assertThat(it.asText()).contains(texts)));
    return this;
  }

  public Replica awaitSame(String... ignoredColumns) {
    pipeline.awaitSame(this, ignoredColumns);
    return this;
  }

  public Replica pause() {
    set("paused", true).save().awaitReason("Paused");
    return this;
  }

  public Replica resume() {
    return set("paused", false).save();
  }

  /** Lets commands pile up in Kafka while some work is done, so that apply meets them together. */
  public Replica inOneGroup(Runnable work) {
    pause();
    work.run();
    return resume();
  }

  /** Creates it anew under the same name, once its deletion has ended. */
  public Replica declareAgain() {
    Await.until(
        () ->
            assertThat(pipeline.stack().api().subscriptions())
                .noneMatch(it -> it.name().equals(name)));
    declared = true;
    return save();
  }

  /** Waits until an assertion holds, and fails once the subscription has stopped. */
  public void await(ThrowingRunnable assertion) {
    StopGuard.await(this::status, "", assertion);
  }

  void undeclare() {
    declared = false;
  }

  String yaml() {
    return Yaml.secret(name, database.secret())
        + (declared ? Yaml.resource("Subscription", name, annotations, spec) : "");
  }
}
