package dev.broadsheet.system.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.cli.local.Memory;
import dev.broadsheet.cli.local.Service;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Pipeline;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.Stack;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The limit on a row follows the memory that the services are given. */
@Tag("thorough")
@Execution(ExecutionMode.SAME_THREAD)
class PostgresLargeDocumentsIT {
  private static final Memory LARGE = Memory.parse("2g");
  private static final String TABLE =
      "CREATE TABLE docs (id int PRIMARY KEY, body text, scan bytea)";
  private static final String SIZES = "SELECT id, octet_length(body), octet_length(scan) FROM docs";
  private static final String CONTENT = "SELECT id, md5(body), md5(scan) FROM docs";

  /** 200 MB, of which no compression makes much less. */
  private static final String DOCUMENT =
      "repeat((SELECT string_agg(md5(n::text), '') FROM generate_series(1, 62500) n), 100)";

  private static Stack stack;

  @BeforeAll
  static void start() throws IOException, InterruptedException {
    stack = new Stack(Path.of("target", "large-documents.log"), null, Map.of(), LARGE);
  }

  @AfterAll
  static void stop() throws IOException {
    stack.close();
  }

  @ParameterizedTest
  @MethodSource("dev.broadsheet.system.postgres.Postgres#methods")
  void documentsOf200MegabytesAreCopiedStreamedAndValidated(Postgres engine) throws IOException {
    Database publisher =
        engine
            .newPublisher()
            .run(
                TABLE,
                "ALTER TABLE docs ALTER body SET STORAGE external, ALTER scan SET STORAGE external",
                "INSERT INTO docs VALUES (1, " + DOCUMENT + ", NULL)");
    try (Pipeline pipeline = new Pipeline(stack, publisher)) {
      Replica replica = pipeline.tables("docs").subscribe(engine.newSubscriber());
      awaitSame(publisher, replica);

      publisher.run("UPDATE docs SET scan = body::bytea, body = NULL");
      awaitSame(publisher, replica);

      assertThat(replica.check("validate", "1").path("result").asText()).isEqualTo("Match");
    }
  }

  @Test
  void serviceWithTooLittleMemoryStopsAndGoesOnWithMore() throws IOException {
    Database publisher = Postgres.ENGINE.newPublisher().run(TABLE);
    try (Pipeline pipeline = new Pipeline(stack, publisher)) {
      Replica replica = pipeline.tables("docs").subscribe(Postgres.ENGINE.newSubscriber());
      restart(Memory.DEFAULT, Service.CAPTURE, Service.APPLY);
      publisher.run("INSERT INTO docs VALUES (1, repeat('x', 40000000), NULL)");
      assertThat(pipeline.awaitReason("RowTooLarge").message()).contains("32 MiB", "--memory");

      restart(LARGE, Service.CAPTURE);
      assertThat(replica.awaitReason("RowTooLarge").message())
          .contains("38 MiB", "32 MiB", "--memory");
      Replica copied = pipeline.replica(Postgres.ENGINE.newSubscriber()).save();
      copied.awaitReason("RowTooLarge");

      restart(LARGE, Service.APPLY);
      awaitSame(publisher, replica);
      awaitSame(publisher, copied);
    }
  }

  private static void restart(Memory memory, Service... services) {
    stack.installation().memory(memory);
    for (Service service : services) {
      stack.kill(service);
      Await.until(
          () ->
              assertThat(stack.process(service).info().arguments().orElseThrow())
                  .contains("-Xmx" + memory));
    }
  }

  /** Polling the digests would take a whole core from the services. */
  private static void awaitSame(Database publisher, Replica replica) {
    replica.awaitRows(SIZES, publisher.rows(SIZES).toArray(String[]::new)).awaitReady();
    assertThat(replica.database().rows(CONTENT)).isEqualTo(publisher.rows(CONTENT));
  }
}
