package dev.broadsheet.system.postgres;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.cli.local.Service;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Pipeline;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.Stack;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Seeded sequences of migrations and writes, among pauses and kills. Each sequence has a schema of
 * its own. docs/testing.md has the options.
 */
class RandomMigrationsIT {
  private static final long SEED = Long.getLong("migrations.seed", 1);
  private static final int SEQUENCES = Integer.getInteger("migrations.count", 6);
  private static final int TOGETHER = Integer.getInteger("migrations.together", 25);
  private static final int STEPS = 10;
  private static final String METHOD = System.getProperty("migrations.method", "Log");

  private static final String TABLES =
      "SELECT oid::regclass FROM pg_class WHERE relkind IN ('r', 'p') AND NOT relispartition AND relnamespace::regnamespace::text ~ '^\"?s\\d'";

  /** Subscribers keep what has been dropped, and get no type that no table uses. */
  private static final String TIDY =
      """
      DO $$ DECLARE it text; BEGIN
        FOR it IN SELECT format('%%s.%%s', relnamespace::regnamespace, relname) FROM pg_class
          WHERE relkind IN ('r', 'p') AND NOT relispartition AND relnamespace::regnamespace::text ~ '^s\\d' LOOP
          IF it <> ALL ('{%s}') THEN EXECUTE 'DROP TABLE ' || it; END IF;
        END LOOP;
        FOR it IN SELECT t.oid::regtype FROM pg_type t LEFT JOIN pg_class c ON c.oid = typrelid
          WHERE typnamespace::regnamespace::text ~ '^s\\d' AND (typtype IN ('e', 'd') OR relkind = 'c') LOOP
          BEGIN EXECUTE 'DROP TYPE ' || it; EXCEPTION WHEN dependent_objects_still_exist THEN NULL; END;
        END LOOP;
      END $$""";

  private final Postgres engine =
      Postgres.methods().stream()
          .filter(it -> it.toString().equals(METHOD))
          .findAny()
          .orElseThrow();

  @Test
  void rowsAndDumpsEndEqual() throws Exception {
    SchemaDump.of(engine.newSubscriber());
    List<String> failures = new ArrayList<>();
    try (Stack stack = new Stack(Path.of("target", "migrations.log"), null, Map.of())) {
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
      List<RandomMigrations> schemas =
          LongStream.range(seed, seed + count)
              .mapToObj(it -> new RandomMigrations(it * 7919, session, "s" + it))
              .toList();
      Replica replica =
          pipeline
              .set(
                  "articles",
                  schemas.stream().map(it -> Map.of("schema", it.schema(), "name", "*")).toList())
              .subscribe(engine.newSubscriber());
      Runnable step = () -> schemas.forEach(RandomMigrations::step);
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
              replica.await(() -> assertThat(rows(publisher, replica.database())).isEmpty());
            }
            default -> step.run();
          }
        }
        replica.await(() -> assertThat(rows(publisher, replica.database())).isEmpty());
        replica
            .awaitReady()
            .await(() -> assertThat(dumps(publisher, replica.database())).isEmpty());
        assertThat(rows(publisher, replica.awaitReady().database())).isEmpty();
        return List.of();
      } catch (RuntimeException | Error e) {
        String report = e + "\n" + replica.status().json().path("status");
        String histories =
            schemas.stream()
                .filter(
                    it -> Pattern.compile("\\b" + it.schema() + "\\b").matcher(e.toString()).find())
                .limit(3)
                .map(it -> it.schema() + ":\n  " + String.join(";\n  ", it.history()))
                .collect(joining("\n"));
        System.out.println("Seed " + seed + ": " + report + "\n" + histories);
        return List.of("seed " + seed + ": " + e.getMessage());
      }
    }
  }

  /** The tables whose rows differ. */
  private static List<String> rows(Database publisher, Database subscriber) throws SQLException {
    try (Connection from = publisher.connect();
        Connection to = subscriber.connect()) {
      List<String> differing = new ArrayList<>();
      for (String table : Database.rows(from, TABLES)) {
        String query = "SELECT to_jsonb(it)::text FROM " + table + " it ORDER BY 1";
        List<String> expected = Database.rows(from, query);
        List<String> actual;
        try {
          actual = Database.rows(to, query);
        } catch (SQLException e) {
          actual = List.of(e.getMessage());
        }
        if (!actual.equals(expected)) {
          differing.add(table + " has " + actual + " for " + expected);
        }
      }
      return differing;
    }
  }

  /** The statements that only one side has. */
  private static List<String> dumps(Database publisher, Database subscriber) {
    String tidy = TIDY.formatted(String.join(",", publisher.rows(TABLES)));
    List<String> expected = SchemaDump.of(publisher.run(tidy));
    List<String> actual = SchemaDump.of(subscriber.run(tidy));
    return Stream.concat(
            expected.stream().filter(it -> !actual.contains(it)).map(it -> "missing: " + it),
            actual.stream().filter(it -> !expected.contains(it)).map(it -> "extra: " + it))
        .toList();
  }
}
