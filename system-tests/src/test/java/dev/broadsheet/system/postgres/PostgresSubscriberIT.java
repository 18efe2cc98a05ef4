package dev.broadsheet.system.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.apply.activity.SessionActivity;
import dev.broadsheet.apply.conflict.ConflictLog;
import dev.broadsheet.engine.subscriber.Bookmark;
import dev.broadsheet.engine.subscriber.Subscriber;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.postgres.catalog.Layouts;
import dev.broadsheet.runtime.secret.Role;
import dev.broadsheet.runtime.secret.Secret;
import dev.broadsheet.system.contract.SubscriberContract;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Project;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class PostgresSubscriberIT extends SubscriberContract {
  private static final UUID SUBSCRIPTION = UUID.fromString("00000000-0000-4000-8000-000000000001");
  private static final UUID PUBLICATION = UUID.fromString("00000000-0000-4000-8000-000000000002");
  private static final ColumnType INTEGER = new ColumnType(TypeKind.INTEGER, "integer", 32, 0);
  private static final Table NUMBERED =
      new Table(
          Layouts.ENGINE,
          new TableName("public", "t"),
          List.of(new Column("id", INTEGER), new Column("n", INTEGER)),
          List.of(0),
          List.of(),
          List.of());

  PostgresSubscriberIT() {
    super(Postgres.ENGINE);
  }

  @Test
  void conflictTableOfFormatOneTakesMoreRowsAndKeepsItsOwn() {
    Database database =
        formatOne().run(Project.text("system-tests/src/test/resources/formats/1/conflict.sql"));
    try (Subscriber subscriber = subscriber(database)) {
      Bookmark bookmark = subscriber.claim(PUBLICATION).orElseThrow();
      ConflictLog log = new ConflictLog(subscriber, SUBSCRIPTION, new SessionActivity());
      log.add(
          new Change.Insert(NUMBERED, row("2", "7".getBytes(UTF_8))),
          new CommandName(bookmark.position(), 7L),
          "DuplicateKey",
          ConflictLog.Resolution.Skipped,
          null);
      log.flush();
      subscriber.commit(bookmark);
    }
    assertThat(
            database.rows(
                "SELECT format, command, type, row_key, publisher_row FROM broadsheet.conflict ORDER BY command"))
        .containsExactly(
            "1,6,RowNotFound,(id = 1),{\"id\":\"1\"}",
            "1,7,DuplicateKey,(id = 2),{\"id\":\"2\",\"n\":\"7\"}");
  }

  @Test
  void updateThatLeavesANumberedColumnOutLeavesItsCounterAlone() {
    Database database =
        formatOne()
            .run("CREATE TABLE t (id int PRIMARY KEY, n serial)", "INSERT INTO t VALUES (1), (2)");
    try (Subscriber subscriber = subscriber(database)) {
      Bookmark bookmark = subscriber.claim(PUBLICATION).orElseThrow();
      assertThat(
              subscriber
                  .writer(NUMBERED)
                  .update(
                      List.of(
                          new Change.Update(NUMBERED, null, row("1", Row.UNCHANGED)),
                          new Change.Update(NUMBERED, null, row("2", "40".getBytes(UTF_8))))))
          .isTrue();
      subscriber.commit(bookmark);
    }
    assertThat(database.rows("SELECT id, n FROM t ORDER BY id")).containsExactly("1,1", "2,40");
    assertThat(database.number("SELECT nextval('t_n_seq')")).isEqualTo(41);
  }

  @Test
  void positionTableOfFormatOneOpens() {
    try (Subscriber subscriber = subscriber(formatOne())) {
      assertThat(subscriber.claim(PUBLICATION))
          .contains(
              new Bookmark(
                  PUBLICATION,
                  5,
                  6,
                  new Position("00000000/01000000"),
                  7,
                  Instant.parse("2026-01-02T03:04:05Z"),
                  null));
    }
  }

  private static Database formatOne() {
    return Postgres.ENGINE
        .newSubscriber()
        .run(Project.text("system-tests/src/test/resources/formats/1/position.sql"));
  }

  private static Subscriber subscriber(Database database) {
    Secret secret = database.asSecret(Role.SUBSCRIBER);
    return secret.engine().subscriber(secret.endpoint(), SUBSCRIPTION, blockers -> {});
  }

  private static Row row(String id, byte[] number) {
    return new Row(new byte[][] {id.getBytes(UTF_8), number});
  }
}
