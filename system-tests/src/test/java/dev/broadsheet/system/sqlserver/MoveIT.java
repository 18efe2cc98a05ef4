package dev.broadsheet.system.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.cli.migrate.Migration;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Pipeline;
import dev.broadsheet.system.harness.Project;
import dev.broadsheet.system.harness.Replica;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The steps of docs/tasks/leave-native-replication.md. The test plays the Distribution Agent. */
class MoveIT {
  @Test
  void importedSubscriptionAdoptsItsTablesAtAMarker() throws Exception {
    Database publisher = SqlServer.CDC.newPublisher();
    Database subscriber = SqlServer.CDC.newSubscriber();
    List<Database> both = List.of(publisher, subscriber);
    both.forEach(
        it -> it.run("CREATE TABLE t (id int PRIMARY KEY, v int)", "INSERT INTO t VALUES (1, 1)"));
    subscriber.run(
        "CREATE PROCEDURE sp_MSupd_dbot @c1 int = NULL, @c2 int = NULL, @pkc1 int = NULL, @bitmap binary(1) AS UPDATE t SET v = @c2 WHERE id = @pkc1");
    List<JsonNode> imported =
        Project.documents(
            Migration.of(
                    "exec sp_addpublication 'p' exec sp_addarticle 'p', 't' exec sp_addsubscription 'p', 'all', 'sql02', 'copy'",
                    true,
                    true)
                .yaml());

    try (Pipeline pipeline = new Pipeline(publisher).tables("t")) {
      pipeline.set("articles", imported.get(2).at("/spec/articles")).save().awaitReady();
      Replica replica =
          pipeline
              .replica(subscriber)
              .set("initialize", imported.get(3).at("/spec/initialize"))
              .set("paused", imported.get(3).at("/spec/paused"))
              .save();
      replica.awaitReason("Paused");
      both.forEach(it -> it.run("INSERT INTO t VALUES (2, 2)"));
      Await.until(() -> assertThat(pipeline.status().status("commands").asInt()).isEqualTo(1));
      String marker;
      try (Connection connection = publisher.connect();
          Statement statement = connection.createStatement();
          ResultSet last =
              statement.executeQuery(
                  "SELECT TOP (1) start_lsn FROM cdc.lsn_time_mapping ORDER BY start_lsn DESC")) {
        last.next();
        marker =
            HexFormat.of().formatHex(last.getBytes(1)).replaceAll("(.{8})(.{8})(.{4})", "$1:$2:$3");
      }
      publisher.run("UPDATE t SET v = 20 WHERE id = 2", "INSERT INTO t VALUES (3, 3)");

      replica.set("startAfter", marker).resume().awaitSame();

      assertThat(replica.check("validate", "1").path("result").asText()).isEqualTo("Match");
    }
  }
}
