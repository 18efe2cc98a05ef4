package dev.broadsheet.system.contract;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.broadsheet.cli.local.Service;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Pipeline;
import dev.broadsheet.system.harness.RandomMigrations;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.Stack;
import dev.broadsheet.system.harness.TestEngine;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Seeded sequences of migrations and writes, among pauses and kills. docs/internals/testing.md has
 * the options.
 */
public abstract class MigrationsContract {
  private static final long SEED = Long.getLong("migrations.seed", 1);
  private static final int SEQUENCES = Integer.getInteger("migrations.count", 6);
  private static final int TOGETHER = Integer.getInteger("migrations.together", 25);
  private static final int STEPS = 10;

  protected final TestEngine engine;

  /** Takes an engine's capture methods, the default first. */
  protected MigrationsContract(List<? extends TestEngine> methods) {
    String method = System.getProperty("migrations.method");
    this.engine =
        methods.stream()
            .filter(it -> method == null || method.equals(it.capture().get("method")))
            .findFirst()
            .orElse(null);
    assumeTrue(engine != null, "the engine has no such method");
  }

  protected abstract RandomMigrations migrations(long seed, Connection session);

  protected abstract String schemaOf(RandomMigrations migrations);

  protected abstract List<String> tables(Database publisher);

  protected abstract String rowsOf(String table);

  /** The engine's account of a database, without what only subscribers keep. */
  protected abstract List<String> account(Database database, Database publisher);

  @Test
  void rowsAndSchemasEndEqual() throws Exception {
    engine.schemaOf(engine.newSubscriber());
    List<String> failures = new ArrayList<>();
    Path log = Path.of("target", getClass().getSimpleName() + ".log");
    try (Stack stack = new Stack(log, null, Map.of())) {
      for (int done = 0; done < SEQUENCES; done += TOGETHER) {
        failures.addAll(run(stack, SEED + done, Math.min(TOGETHER, SEQUENCES - done)));
        System.out.printf(
            "%tT %d sequences from seed %d, %d failures%n",
            LocalTime.now(), Math.min(done + TOGETHER, SEQUENCES), SEED, failures.size());
      }
    }
    assertThat(failures).isEmpty();
  }

  private List<String> run(Stack stack, long seed, int count) throws SQLException, IOException {
    Random random = new Random(seed);
    Database publisher = engine.newPublisher();
    try (Connection session = publisher.connect();
        Pipeline pipeline = new Pipeline(stack, publisher)) {
      List<RandomMigrations> sequences =
          LongStream.range(seed, seed + count).mapToObj(it -> migrations(it, session)).toList();
      Replica replica =
          pipeline
              .set(
                  "articles",
                  sequences.stream()
                      .map(it -> Map.of("schema", schemaOf(it), "name", "*"))
                      .distinct()
                      .toList())
              .subscribe(engine.newSubscriber());
      Runnable step = () -> sequences.forEach(RandomMigrations::step);
      try {
        for (int i = 0; i < STEPS; i++) {
          switch (random.nextInt(8)) {
            case 0 -> pipeline.whileCutOff(step);
            case 1 -> replica.inOneGroup(step);
            case 2 -> {
              step.run();
              stack.kill(random.nextBoolean() ? Service.APPLY : Service.CAPTURE);
            }
            case 3, 4, 5 -> {
              step.run();
              awaitRows(publisher, replica);
            }
            default -> step.run();
          }
        }
        awaitRows(publisher, replica);
        replica
            .awaitReady()
            .await(() -> assertThat(schemas(publisher, replica.database())).isEmpty());
        assertThat(rows(publisher, replica.awaitReady().database(), tables(publisher))).isEmpty();
        return List.of();
      } catch (RuntimeException | Error e) {
        String report = e + "\n" + replica.status().json().path("status");
        String histories =
            sequences.stream()
                .filter(
                    it -> Pattern.compile("\\b" + it.label() + "\\D").matcher(e.toString()).find())
                .limit(3)
                .map(it -> it.label() + ":\n  " + String.join(";\n  ", it.history()))
                .collect(joining("\n"));
        System.out.println("Seed " + seed + ": " + report + "\n" + histories);
        return List.of("seed " + seed + ": " + e.getMessage());
      }
    }
  }

  private void awaitRows(Database publisher, Replica replica) {
    List<String> left = new ArrayList<>(tables(publisher));
    replica.await(
        () -> {
          Map<String, String> differing = rows(publisher, replica.database(), left);
          left.retainAll(differing.keySet());
          assertThat(differing).isEmpty();
        });
  }

  /** Those of some tables whose rows differ. */
  private Map<String, String> rows(Database publisher, Database subscriber, List<String> tables)
      throws SQLException {
    try (Connection from = publisher.connect();
        Connection to = subscriber.connect()) {
      Map<String, String> differing = new TreeMap<>();
      for (String table : tables) {
        String query = rowsOf(table);
        List<String> expected = Database.rows(from, query).stream().sorted().toList();
        List<String> actual;
        try {
          actual = Database.rows(to, query).stream().sorted().toList();
        } catch (SQLException e) {
          actual = List.of(e.getMessage());
        }
        if (!actual.equals(expected)) {
          differing.put(table, actual + " for " + expected);
        }
      }
      return differing;
    }
  }

  /** What only one side has. */
  private List<String> schemas(Database publisher, Database subscriber) {
    List<String> expected = account(publisher, publisher);
    List<String> actual = account(subscriber, publisher);
    return Stream.concat(
            expected.stream().filter(it -> !actual.contains(it)).map(it -> "missing: " + it),
            actual.stream().filter(it -> !expected.contains(it)).map(it -> "extra: " + it))
        .toList();
  }
}
