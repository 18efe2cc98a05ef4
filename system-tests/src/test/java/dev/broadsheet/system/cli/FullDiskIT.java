package dev.broadsheet.system.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.broadsheet.cli.control.FolderResources;
import dev.broadsheet.cli.local.Ports;
import dev.broadsheet.cli.local.Tokens;
import dev.broadsheet.cli.status.ApiClient;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Program;
import dev.broadsheet.system.harness.Scratch;
import dev.broadsheet.system.harness.Yaml;
import dev.broadsheet.system.postgres.Postgres;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Needs the right to mount a small file system, as root has. */
@Tag("thorough")
class FullDiskIT {
  @Test
  void fullDataFolderIsAnnouncedNamedAndLosesNothing() throws Exception {
    Path disk = Scratch.folder();
    assumeTrue(
        Program.isInstalled("mount")
            && Program.run("", "mount", "-t", "tmpfs", "-o", "size=200m", "tmpfs", disk).status()
                == 0,
        "no file system can be mounted");
    Scratch.keep(() -> () -> Program.run("", "umount", "--lazy", disk));
    Database publisher =
        Postgres.ENGINE.newPublisher().run("CREATE TABLE t (id int PRIMARY KEY, v text)");
    Database subscriber = Postgres.ENGINE.newSubscriber();
    Path folder = Scratch.folder();
    Files.writeString(folder.resolve("all.yaml"), Yaml.pair("full", publisher, subscriber));
    int port = Ports.free();
    Object[] arguments = {"run", folder, "--data", disk.resolve("data"), "--port", port};
    ApiClient api = Tokens.client(port);
    Path filler = disk.resolve("filler");

    try (Command run = new Command(arguments)) {
      Await.until(
          () ->
              assertThat(new FolderResources(api).named(Kind.Subscription, "full").isReady())
                  .isTrue());
      assertThat(api.problems()).isEmpty();

      fill(filler, 30 << 20);
      Await.until(
          () ->
              assertThat(api.problems())
                  .singleElement()
                  .asString()
                  .contains("is nearly full", "of 200 MiB"));
      assertThat(new FolderResources(api).named(Kind.Subscription, "full").isReady()).isTrue();

      fill(filler, 0);
      insert(publisher, 0);
      Await.until(
          () ->
              assertThat(
                      List.of(
                          api.publications().get(0),
                          new FolderResources(api).named(Kind.Subscription, "full")))
                  .allSatisfy(
                      it -> {
                        assertThat(it.reason()).as(it.message()).isEqualTo("DiskFull");
                        assertThat(it.message()).contains(disk.toString(), "is full", "Free space");
                      }));
      assertThat(run.output()).contains("is nearly full", "is full.");

      Files.delete(filler);
      Await.until(
          () ->
              assertThat(subscriber.number("SELECT count(*) FROM t"))
                  .as(run.output())
                  .isEqualTo(5000));
      Await.until(() -> assertThat(api.problems()).isEmpty());
    }

    fill(filler, 0);
    insert(publisher, 5000);
    assertThat(new Command(arguments).finish(1)).contains("is full.").hasLineCount(1);
    Files.delete(filler);
    try (Command run = new Command(arguments)) {
      Await.until(
          () ->
              assertThat(subscriber.number("SELECT count(*) FROM t"))
                  .as(run.output())
                  .isEqualTo(10_000));
    }
    CommandLineIT.dropSlots(publisher);
  }

  private static void insert(Database publisher, int after) {
    publisher.run(
        "INSERT INTO t SELECT "
            + after
            + " + n, md5(random()::text) FROM generate_series(1, 5000) n");
  }

  private static void fill(Path file, long leaving) throws IOException {
    byte[] block = new byte[4096];
    try (OutputStream out =
        Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
      while (file.toFile().getUsableSpace() > leaving) {
        out.write(block);
      }
    }
  }
}
