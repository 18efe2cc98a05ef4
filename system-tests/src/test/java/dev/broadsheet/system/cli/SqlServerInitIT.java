package dev.broadsheet.system.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Scratch;
import dev.broadsheet.system.sqlserver.SqlServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SqlServerInitIT {
  @Test
  void initListsTheTablesAndTheCheckAsksOnlyForTheSubscriber() throws Exception {
    Database publisher =
        SqlServer.CDC
            .newPublisher()
            .run(
                "CREATE TABLE keyed (id int PRIMARY KEY)",
                "CREATE TABLE keyless (n int)",
                "CREATE VIEW v AS SELECT 1 AS one");
    Path folder = Scratch.folder();
    List<Object> init = new ArrayList<>(List.of("init", folder));
    publisher.secret().forEach((key, value) -> init.add("--" + key + "=" + value));

    assertThat(new Command(init.toArray()).finish(0))
        .contains("Tables to publish: 1. Left out for want of a key: 1.");
    assertThat(new Command("check", folder).finish(1))
        .containsPattern("Publication .*: ready")
        .containsPattern("Subscription .*: 1 error")
        .contains("still has CHANGE-ME for its host");
  }
}
