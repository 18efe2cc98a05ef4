package dev.broadsheet.system.harness;

import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.broadsheet.cli.local.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * An installation that starts as an earlier release, built from this repository's history, and is
 * upgraded a service at a time.
 */
public final class Release implements AutoCloseable {
  private static final String HOME = "broadsheet.home";

  private final Stack stack;

  /** No other test may run meanwhile. */
  public Release(String commit, Path log) throws IOException, InterruptedException {
    String checkout = System.setProperty(HOME, build(commit).toString());
    try {
      stack = new Stack(log, null, Map.of("smallrye.config.mapping.validate-unknown", "false"));
    } finally {
      System.setProperty(HOME, checkout);
    }
  }

  private static Path build(String commit) throws IOException {
    assumeFalse(
        Boolean.getBoolean("broadsheet.native"), "the earlier release is built for the JVM");
    assumeTrue(
        Program.run("", "git", "-C", Project.file(""), "cat-file", "-e", commit).status() == 0,
        "needs the commit " + commit);
    Path folder = Path.of("target", "release-" + commit).toAbsolutePath();
    if (!Files.exists(folder.resolve("built"))) {
      Path archive = Files.createDirectories(folder).resolve("sources.tar");
      Program.run("", "git", "-C", Project.file(""), "archive", "-o", archive, commit).succeeded();
      Program.run("", "tar", "-xf", archive, "-C", folder).succeeded();
      Program.run(
              "",
              "mvn",
              "-B",
              "-q",
              "-f",
              folder,
              "package",
              "-Dquick",
              "-Dmaven.test.skip",
              "-am",
              "-pl",
              "capture-service,distribution-service,apply-service")
          .succeeded();
      Files.createFile(folder.resolve("built"));
    }
    return folder;
  }

  public Stack stack() {
    return stack;
  }

  /** Kills a service, which comes back as this checkout's. */
  public void upgrade(Service service) {
    stack.kill(service);
  }

  @Override
  public void close() throws IOException {
    stack.close();
  }
}
