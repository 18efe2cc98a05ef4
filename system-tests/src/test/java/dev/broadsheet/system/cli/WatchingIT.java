package dev.broadsheet.system.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.runtime.folder.ResourceFolder;
import dev.broadsheet.runtime.spec.Declarations;
import dev.broadsheet.system.contract.Contract;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Project;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.Scratch;
import dev.broadsheet.system.harness.Yaml;
import dev.broadsheet.system.postgres.Postgres;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The commands and routes that ask a running installation. */
class WatchingIT extends Contract {
  private final int port = URI.create(stack.api().address()).getPort();

  WatchingIT() {
    super(Postgres.ENGINE);
  }

  @Test
  void validateSaysByItsExitStatusWhetherRowsDiffer() throws Exception {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY)", "INSERT INTO t SELECT generate_series(1, 1500)");
    Replica replica = pipeline.tables("t").subscribe(subscriber);
    assertThat(new Command("validate", replica.name(), "--port", port).finish(0))
        .contains("all 1,500 rows match.");

    subscriber.run("DELETE FROM t WHERE id = 7");
    assertThat(
            new Command("validate", replica.name(), "--table", "public.t", "--port", port)
                .finish(1))
        .contains("rows differ: 1, of 1,500", "Missing   public.t (id = 7)");

    replica.pause();
    assertThat(new Command("validate", replica.name(), "--port", port).finish(2))
        .contains("not validated. Paused");
  }

  @Test
  void statusFollowsASnapshotTableByTable() throws Exception {
    publisher.run(
        "CREATE TABLE a (id int PRIMARY KEY)",
        "CREATE TABLE b (id int PRIMARY KEY)",
        "INSERT INTO b SELECT generate_series(1, 100000)",
        "ANALYZE b");
    Replica replica =
        pipeline
            .tables("a", "b")
            .set("snapshot", Map.of("maxRowsPerSecond", 500))
            .replica(subscriber)
            .save();
    try (Command watch = new Command("status", "--watch", "--port", port)) {
      Await.until(
          () ->
              assertThat(watch.output())
                  .containsPattern(
                      replica.name()
                          + ": Snapshot \\[#{0,5}>-+] 1 of 2 tables, [\\d,]+ rows, at public.b, about \\d+ (s|min) left"));
    }
    JsonNode status =
        new ObjectMapper()
            .readTree(new Command("status", "--json", "--port", port).standardOutput());
    assertThat(status.path("subscriptions").findValuesAsText("name")).contains(replica.name());
    assertThat(status.path("progress").findValuesAsText("table")).contains("public.a", "public.b");

    pipeline.set("snapshot", null).save();
    replica.awaitReady();
    assertThat(stack.api().progress()).noneMatch(it -> it.isOf(replica.status()));
  }

  @Test
  void initWritesResourcesThatPassTheCheckAndReplacesNoFile() throws Exception {
    publisher.run(
        "CREATE TABLE \"no: \"\"1\"\" #ü\" (id int PRIMARY KEY)",
        "CREATE TABLE keyless (n int)",
        "CREATE VIEW v AS SELECT 1");
    Path folder = Scratch.folder().resolve("new");
    String name = publisher.secret().get("database");
    Map<String, String> password =
        Map.of("BROADSHEET_PASSWORD", publisher.secret().get("password"), "LC_ALL", "C.UTF-8");
    Object[] init = {
      "init",
      folder,
      "--type",
      "postgresql",
      "--host",
      Ports.LOOPBACK,
      "--port",
      publisher.port(),
      "--database",
      name,
      "--username",
      "broadsheet",
      "--tls",
      "none"
    };
    assertThat(new Command(Map.of("BROADSHEET_PASSWORD", "wrong"), init).finish(1))
        .contains("password")
        .hasLineCount(1);
    assertThat(new Command(password, init).finish(0)).contains("Tables to publish: 2.");
    assertThat(new Command(password, init).finish(1)).contains("exists");

    Path secrets = folder.resolve(name + "-secrets.yaml");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(secrets)))
        .isEqualTo("rw-------");
    Files.writeString(
        secrets,
        Files.readString(secrets).split("---")[0]
            + Yaml.secret(name + "-subscriber", subscriber.secret()));
    assertThat(new Command("check", folder).finish(0))
        .contains(name + ": ready", name + "-copy: ready");
    assertThat(
            Declarations.of(new ResourceFolder(folder).contents())
                .publications()
                .get(0)
                .spec()
                .articles())
        .extracting(PublicationSpec.Article::name)
        .containsExactlyInAnyOrder("keyless", "no: \"1\" #ü");
  }

  @Test
  void openApiDocumentHasEveryRouteOfTheManualAndThePageItsScripts() throws IOException {
    JsonNode paths = new ObjectMapper().readTree(get("api/v1/openapi?format=json")).path("paths");
    assertThat(paths.properties())
        .hasSize(13)
        .allSatisfy(
            route -> {
              assertThat(route.getValue().fieldNames()).toIterable().containsExactly("get");
              assertThat(Project.text("docs/reference/api.md"))
                  .contains(
                      "GET " + route.getKey().replace("{namespace}/{name}", "NAMESPACE/NAME"));
            });
    assertThat(Pattern.compile("(?:src|href)=\"(.*?)\"").matcher(get("")).results())
        .hasSize(4)
        .allSatisfy(it -> assertThat(get(it.group(1))).isNotEmpty());
  }

  private String get(String path) throws IOException {
    try (InputStream in = URI.create(stack.api().monitor() + path).toURL().openStream()) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
