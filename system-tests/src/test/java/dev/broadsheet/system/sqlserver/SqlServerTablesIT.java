package dev.broadsheet.system.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.engine.selftest.Sample;
import dev.broadsheet.system.contract.Contract;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Capability;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Replica;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a SQL Server subscriber creates, and what it does about tables that are its own. */
class SqlServerTablesIT extends Contract {
  private static final String PARENT = "CREATE TABLE parent (id int PRIMARY KEY, code int UNIQUE)";

  SqlServerTablesIT() {
    super(SqlServer.CDC);
  }

  @Test
  void tableIsCreatedWithItsDefinitionAndTheRestIsListed() {
    publisher.run(
        PARENT,
        """
        CREATE TABLE t (
          id bigint IDENTITY(100, 5) PRIMARY KEY,
          name nvarchar(20) COLLATE Latin1_General_CS_AS NOT NULL DEFAULT N'it''s' UNIQUE,
          qty int NOT NULL DEFAULT 3 CONSTRAINT positive CHECK (qty > 0),
          twice AS qty * 2 PERSISTED,
          parent_id int CONSTRAINT to_parent REFERENCES parent)
        """,
        "CREATE INDEX by_qty ON t (qty, parent_id) INCLUDE (name)",
        "INSERT INTO t (name) VALUES ('first')");
    String indexes =
        """
        SELECT i.is_primary_key, i.is_unique, c.key_ordinal, COL_NAME(c.object_id, c.column_id)
        FROM sys.indexes i JOIN sys.index_columns c ON c.object_id = i.object_id AND c.index_id = i.index_id
        WHERE i.object_id = OBJECT_ID('t')
        """;
    String columns =
        "SELECT name, collation_name, is_nullable, is_identity, is_computed FROM sys.columns WHERE object_id = OBJECT_ID('t') ORDER BY column_id";

    Replica replica = pipeline.tables("t").subscribe(subscriber).awaitSame();

    assertThat(subscriber.rows(indexes))
        .hasSize(5)
        .containsExactlyInAnyOrderElementsOf(publisher.rows(indexes));
    assertThat(subscriber.rows(columns)).isEqualTo(publisher.rows(columns));
    assertThat(
            subscriber
                .run("INSERT INTO t (parent_id) VALUES (9)")
                .rows("SELECT * FROM t WHERE id > 100"))
        .containsExactly("105,it's,3,6,9");
    replica.awaitNotice("dbo.t was created without", "check positive", "foreign key to_parent");
  }

  @Test
  void changesWithMoreValuesThanACallTakesAreApplied() {
    List<Sample> wide = Collections.nCopies(400, Sample.of("int", "1", "2"));
    publisher.run("CREATE TABLE t (id int PRIMARY KEY, " + Sample.columns(wide) + ")");
    Replica replica = pipeline.tables("t").subscribe(subscriber);

    publisher.transactions(Sample.transactions("t", wide), replica::awaitSame);

    assertThat(subscriber.number("SELECT count(*) FROM t")).isEqualTo(24);
  }

  @Test
  void keyChangeReachesAnIdentityColumnAndKeepsOwnColumns() {
    publisher.run("CREATE TABLE t (id int PRIMARY KEY, v int)", "INSERT INTO t VALUES (1, 1)");
    subscriber.run("CREATE TABLE t (id int IDENTITY PRIMARY KEY, v int, mine int)");
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    subscriber.run("UPDATE t SET mine = 7");

    publisher.run("UPDATE t SET id = 5, v = 2");

    assertThat(replica.awaitSame().database().rows("SELECT * FROM t")).containsExactly("5,2,7");
  }

  @Test
  void liveTriggerSeesEveryChangeInOrder() {
    publisher.run("CREATE TABLE t (id int PRIMARY KEY, v int)");
    subscriber.run(
        "CREATE TABLE t (id int PRIMARY KEY, v int)",
        "CREATE TABLE seen (n int IDENTITY, v int)",
        "CREATE TRIGGER note ON t AFTER INSERT, UPDATE AS INSERT INTO seen (v) SELECT v FROM inserted UNION ALL SELECT 0");
    Replica replica = pipeline.tables("t").subscribe(subscriber);

    publisher.transaction(
        "INSERT INTO t VALUES (1, 1)", "UPDATE t SET v = 2", "UPDATE t SET v = 3");

    assertThat(replica.awaitSame().database().rows("SELECT v FROM seen WHERE v > 0 ORDER BY n"))
        .containsExactly("1", "2", "3");
  }

  @Test
  void deleteThatWouldCascadeIsRefused() {
    publisher.run(PARENT, "INSERT INTO parent VALUES (1, 1)");
    subscriber.run(
        PARENT,
        "CREATE TABLE child (parent_id int CONSTRAINT falls REFERENCES parent ON DELETE CASCADE)");
    Replica replica = pipeline.tables("parent").subscribe(subscriber);
    subscriber.run("INSERT INTO child VALUES (1)");

    publisher.run("DELETE FROM parent");

    assertThat(replica.awaitReason("WouldCascade").message())
        .contains("dbo.parent (id = 1)", "falls", "NOT FOR REPLICATION");
    assertThat(subscriber.number("SELECT count(*) FROM child")).isEqualTo(1);
  }

  @Test
  void updateIsRefusedOnlyIfItWouldCascade() {
    String parent = "CREATE TABLE parent (id int PRIMARY KEY, code int UNIQUE, v int)";
    publisher.run(parent, "INSERT INTO parent VALUES (1, 1, 0), (2, 2, 0)");
    subscriber.run(
        parent,
        "CREATE TABLE child (code int CONSTRAINT follows REFERENCES parent (code) ON UPDATE SET NULL)");
    Replica replica = pipeline.tables("parent").subscribe(subscriber);
    subscriber.run("INSERT INTO child VALUES (1)");
    publisher.run("UPDATE parent SET v = 1", "UPDATE parent SET code = 3 WHERE id = 2");
    replica.awaitSame();

    publisher.run("UPDATE parent SET code = 4 WHERE id = 1");

    assertThat(replica.awaitReason("WouldCascade").message())
        .contains("dbo.parent (id = 1)", "follows");
    assertThat(subscriber.rows("SELECT code FROM child")).containsExactly("1");
  }

  /** The children refer to a column that is not the key, whose update has to wait for theirs. */
  @Test
  void liveForeignKeysHoldThroughAMixOfChanges() {
    String child = "CREATE TABLE child (id int PRIMARY KEY, code int REFERENCES parent (code))";
    publisher.run(PARENT, child);
    Replica replica = pipeline.tables("parent", "child").subscribe(subscriber.run(PARENT, child));
    List<String> changes = new ArrayList<>();
    for (int id = 1; id <= 9; id++) {
      changes.add("INSERT INTO parent VALUES (%d, %1$d)".formatted(id));
      changes.add("INSERT INTO child VALUES (%d, %1$d)".formatted(id));
    }
    publisher.transaction(changes.toArray(String[]::new));
    replica.awaitSame();

    publisher.transaction(
        "DELETE FROM child WHERE id = 1",
        "DELETE FROM parent WHERE id = 1",
        "UPDATE child SET code = 9 WHERE id = 2",
        "INSERT INTO parent VALUES (10, 10)",
        "UPDATE parent SET code = -2 WHERE id = 2",
        "INSERT INTO child VALUES (10, -2)");

    replica.awaitSame();
    assertThat(subscriber.number("SELECT count(*) FROM child")).isEqualTo(9);
  }

  @Test
  void keyThatTellsFewerValuesApartIsRefused() {
    publisher.run("CREATE TABLE t (id nvarchar(9) COLLATE Latin1_General_CS_AS PRIMARY KEY)");
    subscriber.run("CREATE TABLE t (id nvarchar(9) COLLATE Latin1_General_CI_AS PRIMARY KEY)");

    assertThat(
            pipeline.tables("t").replica(subscriber).save().awaitReason("TypeMismatch").message())
        .containsIgnoringCase("_CS_AS NOT NULL");
  }

  @ParameterizedTest
  @CsvSource({"varchar(9),'''a''','''a '''", "varbinary(9),0x01,0x0100"})
  void valueThatAColumnWithoutPaddingWouldCutIsRefusedUntilItIsAltered(
      String type, String harmless, String padded) {
    String table = "CREATE TABLE t (id int PRIMARY KEY, v " + type + " NULL)";
    publisher.run(table, "INSERT INTO t VALUES (1, " + harmless + ")");
    SqlServer.createUnpadded(subscriber, table);
    Replica replica = pipeline.tables("t").subscribe(subscriber).awaitSame();

    publisher.run("UPDATE t SET v = " + padded);

    assertThat(replica.awaitReason("TypeMismatch").message())
        .contains("ANSI_PADDING OFF", "ALTER TABLE [dbo].[t] ALTER COLUMN [v] " + type);
    subscriber.run(engine.retype("t", "v", type));
    replica.annotate("retry", "1").awaitRows("SELECT DATALENGTH(v) FROM t", "2");
  }

  @Test
  void publishersColumnsWithoutPaddingAreCreatedSoThatTheirValuesStayShort() {
    SqlServer.createUnpadded(
        publisher,
        "CREATE TABLE t (id int PRIMARY KEY, a char(9) NULL, b binary(9) NULL, c char(9) NOT NULL)");

    pipeline.tables("t").subscribe(subscriber);

    assertThat(
            subscriber.rows(
                "SELECT TYPE_NAME(user_type_id) FROM sys.columns WHERE object_id = OBJECT_ID('t') ORDER BY column_id"))
        .containsExactly("int", "varchar", "varbinary", "char");
  }

  @Test
  void nothingMarkedNotForReplicationFires() {
    engine.require(Capability.EXEMPT_CONSTRAINTS);
    publisher.run(PARENT, "INSERT INTO parent VALUES (1, 1)");
    subscriber.run(
        "CREATE TABLE parent (id int IDENTITY NOT FOR REPLICATION PRIMARY KEY, code int CHECK NOT FOR REPLICATION (code < 5))",
        "CREATE TABLE child (parent_id int REFERENCES parent ON DELETE CASCADE NOT FOR REPLICATION)",
        "CREATE TRIGGER refuse ON parent AFTER INSERT, DELETE NOT FOR REPLICATION AS THROW 50000, 'fired', 1");
    Replica replica = pipeline.tables("parent").subscribe(subscriber);
    subscriber.run("INSERT INTO child VALUES (1)");

    publisher.run(
        "DELETE FROM parent",
        "INSERT INTO parent SELECT n + 1, n FROM " + engine.series(Sample.MANY));

    assertThat(replica.awaitSame().database().number("SELECT count(*) FROM child")).isEqualTo(1);
  }

  @Test
  void temporalTableArrivesWithItsPeriodOrKeepsItsOwn() {
    engine.require(Capability.TEMPORAL_TABLES);
    String table =
        """
        CREATE TABLE t (id int PRIMARY KEY, v int,
          since datetime2 GENERATED ALWAYS AS ROW START, until datetime2 GENERATED ALWAYS AS ROW END,
          PERIOD FOR SYSTEM_TIME (since, until)) WITH (SYSTEM_VERSIONING = ON (HISTORY_TABLE = dbo.past))
        """;
    publisher.run(table, "INSERT INTO t (id, v) SELECT n, 0 FROM " + engine.series(Sample.MANY));
    Replica plain = pipeline.wholeSchema("t").subscribe(subscriber);
    Replica versioned = pipeline.subscribe(engine.newSubscriber().run(table));

    publisher.run("UPDATE t SET v = 1");

    plain.awaitSame();
    assertThat(versioned.awaitSame("since", "until").database().number("SELECT count(*) FROM past"))
        .isEqualTo(Sample.MANY);
  }

  @Test
  void lockedRowIsWaitedForAndItsBlockerNamed() throws SQLException {
    publisher.run(PARENT, "INSERT INTO parent VALUES (1, 1)");
    Replica replica = pipeline.tables("parent").subscribe(subscriber);
    try (Connection blocker = subscriber.connect()) {
      blocker.setAutoCommit(false);
      Database.run(blocker, "UPDATE parent SET code = 9");
      String session = Database.rows(blocker, engine.sessionName()).get(0);

      publisher.run("UPDATE parent SET code = 2");

      Await.until(
          () ->
              assertThat(replica.status().phase())
                  .as(replica.status().message())
                  .isEqualTo("Retrying"));
      assertThat(replica.awaitReason("Blocked").message()).contains(session);
      blocker.rollback();
    }
    replica.awaitSame();
  }
}
