package dev.broadsheet.apply.activity;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.json.Json;
import dev.broadsheet.protocol.progress.TableReport;
import dev.broadsheet.resources.TableActivity;
import dev.broadsheet.resources.TableState;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ActivityTest {
  private static final Instant NOW = Instant.parse("2031-01-01T00:00:00Z");
  private static final TableName NAME = new TableName("a", "t");
  private static final Table TABLE =
      new Table("e", NAME, List.of(), List.of(), List.of(), List.of());
  private static final Row ROW = new Row(new byte[0][]);

  private final Activity activity = new Activity();
  private final SessionActivity session = new SessionActivity();

  @Test
  void rowsThatArriveWhileATableIsComparedAreAddedToItsCount() {
    insert(3);
    commit();
    TableActivity atTheView = table(NOW);
    insert(4);
    commit();
    session.compared(NAME, 100, atTheView, new TableActivity.Compared("", 0, 0));
    commit();
    assertThat(table(NOW).rows()).isEqualTo(104);

    session.count(new Change.Truncate(TABLE), NOW);
    insert(2);
    commit();
    assertThat(table(NOW).rows()).isEqualTo(2);
    assertThat(table(NOW).inserts()).isEqualTo(9);
  }

  @Test
  void itIsStoredEveryFewSecondsAndAResultAtOnce() {
    insert(1);
    activity.stored(activity.due(session, NOW).orElseThrow(), NOW);
    commit();
    assertThat(activity.due(session, NOW.plusSeconds(60))).as("nothing new").isEmpty();

    insert(1);
    assertThat(activity.due(session, NOW.plusSeconds(1))).isEmpty();
    commit();
    assertThat(activity.due(session, NOW.plusSeconds(6))).as("at a heartbeat").isPresent();
    session.copied(NAME, 5);
    assertThat(activity.due(session, NOW.plusSeconds(1))).isPresent();
  }

  @Test
  void laterOfMemoryAndTheSubscriberCounts() {
    insert(1);
    Optional<Activity.Stored> stored = activity.due(session, NOW);
    commit();
    insert(1);
    commit();

    activity.resume(stored, NOW);
    assertThat(table(NOW).inserts()).isEqualTo(2);
    Activity restarted = new Activity();
    restarted.resume(stored, NOW);
    assertThat(restarted.tables(NOW).get("a.t").inserts()).isEqualTo(1);
    assertThat(restarted.tables(NOW).get("a.t").changesPerSecond()).isZero();
  }

  @Test
  void rateFallsToNothingOnceATableIsQuiet() {
    activity.resume(Optional.empty(), NOW);
    insert(200);
    commit();

    assertThat(
            IntStream.of(10, 40, 80).mapToObj(it -> table(NOW.plusSeconds(it)).changesPerSecond()))
        .containsExactly(20.0, 5.0, 0.0);
  }

  @Test
  void whatIsStoredOrReportedOfManyTablesFitsIntoAKafkaRecord() {
    TableActivity largest =
        new TableActivity(
            Long.MAX_VALUE,
            1L << 50,
            1L << 50,
            1L << 50,
            123_456.78,
            NOW.toString(),
            1L << 30,
            new TableActivity.Compared(NOW.toString(), 1L << 30, 0));
    List<String> names =
        IntStream.range(0, 9000).mapToObj(it -> "schema.a_table_with_a_long_name_" + it).toList();
    activity.resume(
        Optional.of(
            new Activity.Stored(
                1, names.stream().collect(toMap(it -> it, it -> largest)), List.of())),
        NOW);
    insert(1);
    TableReport report =
        TableReport.of(
            new UUID(1, 2),
            names.stream()
                .map(
                    it ->
                        new TableReport.Line(
                            it, TableState.CatchingUp, 1L << 40, 1L << 40, NOW, largest))
                .toList());

    assertThat(Json.write(activity.due(session, NOW).orElseThrow())).hasSizeLessThan(1_000_000);
    assertThat(Json.write(report)).hasSizeLessThan(1_000_000);
    assertThat(report.tables()).hasSizeGreaterThan(2000);
  }

  private void insert(int rows) {
    IntStream.range(0, rows).forEach(any -> session.count(new Change.Insert(TABLE, ROW), NOW));
  }

  private void commit() {
    activity.add(session);
    session.clear();
  }

  private TableActivity table(Instant at) {
    return activity.tables(at).get("a.t");
  }
}
