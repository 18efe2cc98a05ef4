package dev.broadsheet.system.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.broadsheet.system.harness.Database;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each peer follows a publisher of its own, and is timed from the work's last commit. */
class SlowPathBenchmark {
  static Stream<SlowPath> paths() {
    return Stream.of(Bench.SIZE, 10 * Bench.SIZE).flatMap(SlowPath::all).filter(Bench::runs);
  }

  @ParameterizedTest
  @MethodSource("paths")
  void catchUp(SlowPath path) throws Exception {
    Bench.line("%s, in seconds behind:", path);
    double ours = median(path, (from, to) -> Ours.follow(from, to, path.work(), "Skip"));
    if (path.builtIn() == SlowPath.Outcome.GETS_THROUGH && Bench.wants("built-in")) {
      double theirs = median(path, (from, to) -> BuiltIn.subscribe(from, to, false, true));
      Bench.line("  ratio of rates %.2f", theirs / ours);
    }
  }

  @Test
  void manySmallTables() throws Exception {
    assumeTrue(Bench.runs("small tables"));
    for (int count : List.of((int) (100 * Bench.SIZE), (int) (1000 * Bench.SIZE))) {
      String[] tables = IntStream.range(0, count).mapToObj(i -> "t" + i).toArray(String[]::new);
      String[] creations =
          Stream.of(tables)
              .map(it -> "CREATE TABLE " + it + " (id int PRIMARY KEY, v text)")
              .toArray(String[]::new);
      Database publisher = Bench.newPublisher().run(creations);
      publisher.transaction(
          Stream.of(tables)
              .map(it -> "INSERT INTO " + it + " VALUES (1, 'one')")
              .toArray(String[]::new));
      Bench.line("%,d small tables, in seconds until they are followed:", count);
      copy(publisher, tables, () -> Ours.copy(publisher, Bench.newSubscriber(), tables));
      if (Bench.wants("built-in")) {
        copy(
            publisher,
            tables,
            () -> BuiltIn.subscribe(publisher, Bench.newSubscriber().run(creations), true, true));
      }
      Bench.drop(publisher);
    }
  }

  private static void copy(Database publisher, String[] tables, Supplier<Peer> start)
      throws Exception {
    Usage usage = Usage.withServers(Ours.services());
    long began = System.nanoTime();
    try (Peer peer = start.get()) {
      Bench.line(
          "  %-18s %.1f; CPU seconds: %s",
          peer.name(), (System.nanoTime() - began) / 1e9, usage.cpu(1));
      Bench.assertSame(publisher, peer.subscriber(), List.of(tables));
    }
  }

  private static double median(SlowPath path, BiFunction<Database, Database, Peer> follow)
      throws Exception {
    Workload work = path.work();
    Database publisher = work.prepare(Bench.newPublisher());
    Database subscriber =
        work.prepare(Bench.newSubscriber()).run(path.ownSetup().toArray(String[]::new));
    Rates rates = new Rates();
    try (Peer peer = follow.apply(publisher, subscriber);
        Connection writer = publisher.connect()) {
      subscriber.run("ANALYZE t");
      Usage usage = Usage.withServers(peer.processes());
      List<String> times = new ArrayList<>();
      Rates whole = new Rates();
      for (int round = 1; round <= Bench.ROUNDS; round++) {
        int beat = round;
        subscriber.run(path.drift().apply(round));
        whole.time(
            1,
            () -> {
              Database.run(
                  writer,
                  work.backlog().apply(beat),
                  "SET synchronous_commit = on",
                  "INSERT INTO beat VALUES (" + beat + ")");
              times.add(
                  String.format(Locale.ROOT, "%.3f", rates.time(1, () -> peer.awaitBeat(beat))));
            });
      }
      Bench.line(
          "  %-18s %.3f of %s, and %.3f with the writing; CPU seconds: %s",
          peer.name(), 1 / rates.median(), times, 1 / whole.median(), usage.cpu(1));
      if (path.builtIn() != SlowPath.Outcome.STOPS) {
        Bench.assertSame(publisher, subscriber, work.tables());
      } else {
        assertThat(subscriber.number("SELECT count(*) FROM broadsheet.conflict"))
            .isEqualTo((long) Bench.ROUNDS * work.rows());
      }
    }
    Bench.drop(publisher);
    return 1 / rates.median();
  }
}
