package dev.broadsheet.system.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.contract.MergeContract;
import dev.broadsheet.system.contract.PeerContract;
import dev.broadsheet.system.contract.WriteBackContract;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

class SqlServerWritersIT {
  @Nested
  class Peers extends PeerContract {
    Peers() {
      super(SqlServer.CDC);
    }

    @Test
    void bulkLoadThatFiresNoTriggerStopsItsNodeUntilItsRowsAreWrittenAgain() {
      nodes(
              2,
              List.of("t"),
              "CREATE TABLE t (id int PRIMARY KEY, v int)",
              "INSERT INTO t VALUES (1, 1)")
          .connect();
      mesh.node(2).run("INSERT INTO t VALUES (2, 2), (3, 3)", "DELETE FROM t WHERE id = 1");
      mesh.awaitRows("SELECT id FROM t", "2", "3");
      Database node = mesh.node(1);
      String gained = node.rows("SELECT name FROM sys.tables WHERE name LIKE 'gained%'").get(0);
      Await.until(
          () ->
              assertThat(node.rows("SELECT entry, gain FROM broadsheet." + gained))
                  .containsExactly("0,2"));
      mesh.pipeline(1).awaitReady();

      // The new column has the trigger created again.
      mesh.pipeline(1)
          .whileCutOff(
              () -> {
                SqlServer.bulkLoad(node, "t", "SELECT 4, 4");
                SqlServer.count(node, "t");
                Stream.of(1, 2).forEach(id -> mesh.node(id).run("ALTER TABLE t ADD w int"));
              });

      String message = mesh.pipeline(1).awaitReason("WritesUnseen").message();
      node.run(
          "UPDATE t SET v = v WHERE id = 4", message.substring(message.lastIndexOf("UPDATE ")));
      mesh.awaitRows("SELECT id FROM t", "2", "3", "4").pipeline(1).awaitReady();
    }

    @Test
    void tableThatWritetextCouldChangeIsRefused() {
      nodes(1, List.of("t"), "CREATE TABLE t (id int PRIMARY KEY, v text)").save();

      assertThat(mesh.pipeline(1).awaitReason("UnsupportedTable").message()).contains("WRITETEXT");
    }
  }

  @Nested
  class Queued extends WriteBackContract {
    Queued() {
      super(SqlServer.CDC);
    }
  }

  @Nested
  class Merge extends MergeContract {
    Merge() {
      super(SqlServer.CDC);
    }
  }
}
