package dev.broadsheet.system.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.TestEngine;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A row that is past the size limit is named, and there are ways on that give up only that row. */
public abstract class LimitsContract extends Contract {
  private static final int TOO_LARGE = 34_000_000;
  private static final String KEPT = "SELECT id FROM docs";

  protected LimitsContract(TestEngine engine) {
    super(engine);
  }

  /** An edit of spec.articles. */
  protected enum Edit {
    FILTER,
    COLUMNS,
    REMOVAL
  }

  @BeforeEach
  void createTables() {
    publisher.run(
        "CREATE TABLE docs (id int PRIMARY KEY, title varchar(20), body "
            + engine.largeText()
            + ")",
        "CREATE TABLE notes (id int PRIMARY KEY, body " + engine.largeText() + ")");
    pipeline.tables("docs", "notes");
  }

  @Test
  void skippedRowIsAllThatTheStreamGivesUpAndComesBackOnceItFits() {
    Replica replica = pipeline.subscribe(subscriber);
    writeTransactionWithALargeRow();

    assertThat(awaitStop(replica))
        .contains(
            name("docs"),
            "body",
            "32 MiB",
            "skip publication " + pipeline.name() + " '" + name("docs") + "#7'");
    pipeline.annotate("skip", name("docs") + "#7");

    replica.awaitRows(KEPT, "1", "9").awaitRows("SELECT count(*) FROM notes", "3");
    replica.awaitNotice("skip", "a row of " + name("docs")).awaitReady();
    assertThat(pipeline.status().status("notices").toString()).contains("a row of " + name("docs"));
    publisher.run("UPDATE docs SET title = 'again'", "INSERT INTO docs VALUES (10, 'again', 'j')");
    replica.awaitRows("SELECT id FROM docs WHERE title = 'again'", "1", "9", "10");
    assertThat(replica.check("validate", "1").path("result").asText()).isEqualTo("Match");

    publisher.run(
        "UPDATE docs SET body = 'short' WHERE id = 7", "INSERT INTO notes VALUES (4, 'd')");
    replica.awaitRows("SELECT count(*) FROM notes", "4");
    pipeline.annotate("skip", null);
    replica.awaitSame().awaitReady();
  }

  @ParameterizedTest
  @EnumSource
  void editOfTheArticleLetsTheStreamGoOn(Edit edit) {
    Replica replica = pipeline.subscribe(subscriber);
    writeTransactionWithALargeRow();
    awaitStop(replica);

    goOn(edit, replica);
  }

  @Test
  void snapshotIsNotWrittenAgainWhileItIsStoppedAndGoesOnWithoutASkippedRow() {
    writeTransactionWithALargeRow();
    Replica replica = pipeline.replica(subscriber).save();

    assertThat(awaitStop(replica)).contains(name("docs") + "#");
    if (!engine.comparesSnapshots()) {
      String topic = pipeline.topic("snapshot");
      long written = pipeline.kafka().end(topic);
      int attempts = attempts();
      Await.until(() -> assertThat(attempts()).isGreaterThan(attempts + 1));
      assertThat(pipeline.kafka().end(topic)).isEqualTo(written);
    }
    pipeline.annotate("skip", name("docs") + "#7");

    replica.awaitReady().awaitRows(KEPT, "1", "9").awaitRows("SELECT count(*) FROM notes", "3");
    publisher.run("DELETE FROM docs WHERE id > 1");
    replica.awaitSame().awaitReady();
  }

  @ParameterizedTest
  @EnumSource
  void editOfTheArticleLetsTheSnapshotGoOn(Edit edit) {
    writeTransactionWithALargeRow();
    Replica replica = pipeline.replica(subscriber).save();
    awaitStop(replica);

    goOn(edit, replica);
  }

  private void goOn(Edit edit, Replica replica) {
    switch (edit) {
      case FILTER -> pipeline.article("docs", Map.of("filter", "id <> 7")).also("notes", Map.of());
      case COLUMNS ->
          pipeline
              .article("docs", Map.of("columns", List.of("id", "title")))
              .also("notes", Map.of());
      case REMOVAL -> pipeline.tables("notes");
    }
    pipeline.save().awaitReady();
    publisher.run("INSERT INTO notes VALUES (4, 'd')");

    replica.awaitRows("SELECT count(*) FROM notes", "4");
    if (edit != Edit.REMOVAL) {
      replica.awaitRows(
          KEPT, edit == Edit.FILTER ? new String[] {"1", "9"} : new String[] {"1", "7", "9"});
    }
    replica.awaitReady();
  }

  /** What comes before the row takes several frames. */
  protected void writeTransactionWithALargeRow() {
    publisher.transaction(
        "INSERT INTO notes SELECT n, "
            + engine.repeated('n', 600_000)
            + " FROM "
            + engine.series(3),
        "INSERT INTO docs VALUES (1, 'first', " + engine.repeated('a', 600_000) + ")",
        "INSERT INTO docs VALUES (7, 'large', " + engine.repeated('x', TOO_LARGE) + ")",
        "INSERT INTO docs VALUES (9, 'last', 'i')");
  }

  /** A stream's stop is the publication's, and a snapshot's is that of whoever waits for it. */
  private String awaitStop(Replica replica) {
    AtomicReference<String> message = new AtomicReference<>();
    Await.until(
        () -> {
          ResourceView own = replica.status();
          ResourceView status = own.reason().equals("RowTooLarge") ? own : pipeline.status();
          assertThat(status.reason()).as(status.message() + own.message()).isEqualTo("RowTooLarge");
          message.set(status.message());
        });
    return message.get();
  }

  /** How often capture has stopped for the row. */
  protected int attempts() {
    int attempts = 0;
    for (JsonNode run : stack.api().history("publications", "default", pipeline.name())) {
      attempts +=
          run.path("reason").asText().equals("RowTooLarge") ? run.path("attempts").asInt() : 0;
    }
    return attempts;
  }

  private String name(String table) {
    return engine.schema() + "." + table;
  }
}
