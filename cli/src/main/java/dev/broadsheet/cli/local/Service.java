package dev.broadsheet.cli.local;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** The three services. */
public enum Service {
  CAPTURE,
  DISTRIBUTION,
  APPLY;

  /** The property by which the package's launcher says where the package is. */
  private static final String PACKAGE = "broadsheet.package";

  /** Starts the argument that names the data folder. */
  static final String DATA = "-Dbroadsheet.data=";

  /** Starts the argument that gives distribution the API's port. */
  static final String API_PORT = "-Dquarkus.http.port=";

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }

  /**
   * Starts it with some system properties: as a native executable, if {@code broadsheet.native} is
   * set.
   */
  public List<String> command(Memory memory, List<String> properties) {
    Path built =
        Path.of(System.getProperty("broadsheet.home", "."), this + "-service", "target")
            .toAbsolutePath();
    List<String> program =
        System.getProperty(PACKAGE) == null
            ? List.of("-jar", built.resolve("quarkus-app/quarkus-run.jar").toString())
            : List.of(
                "-Djava.util.logging.manager=org.jboss.logmanager.LogManager",
                "io.quarkus.runner.GeneratedMain");
    return Boolean.getBoolean("broadsheet.native")
        ? Stream.concat(
                Stream.of(
                    built.resolve("service-runner").toString(),
                    "-Xmx" + memory,
                    "-XX:MaxNewSize=12m"),
                properties.stream())
            .toList()
        : java(memory.toString(), Stream.concat(properties.stream(), program.stream()).toList());
  }

  /**
   * What its command needs in the environment. In the package the services share one folder of
   * libraries, so each has a class path of its own, which is too long for an argument.
   */
  public Map<String, String> environment() throws IOException {
    String packaged = System.getProperty(PACKAGE);
    if (packaged == null) {
      return Map.of();
    }
    Path root = Path.of(packaged).toAbsolutePath().normalize();
    Path own = root.resolve("services").resolve(toString());
    return Map.of(
        "CLASSPATH",
        Stream.concat(
                // The classes that Quarkus has rewritten come before their originals.
                Stream.of(
                        "quarkus/transformed-bytecode.jar",
                        "quarkus/generated-bytecode.jar",
                        "app/service.jar")
                    .map(own::resolve),
                Files.readAllLines(own.resolve("quarkus-app-dependencies.txt")).stream()
                    .map(it -> root.resolve("lib").resolve(fileOf(it))))
            .map(Path::toString)
            .collect(joining(File.pathSeparator)));
  }

  /** Takes GROUP:ARTIFACT:CLASSIFIER:TYPE:VERSION. */
  private static String fileOf(String library) {
    String[] parts = library.split(":", -1);
    return parts[0]
        + "."
        + parts[1]
        + "-"
        + parts[4]
        + (parts[2].isEmpty() ? "" : "-" + parts[2])
        + ".jar";
  }

  /** How the user's shell finds the command line. */
  public static String launcher() {
    return System.getProperty("broadsheet.launcher", "broadsheet");
  }

  /** The quick compiler alone starts faster on a small machine. */
  public static List<String> java(String heap, List<String> arguments) {
    return Stream.concat(
            Stream.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx" + heap,
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Dfile.encoding=UTF-8"),
            arguments.stream())
        .toList();
  }

  /** The system properties that every instance gets, for a process that works in some directory. */
  public static List<String> arguments(
      Path directory, String kafka, Path resources, Path data, String topicPrefix, int metricsPort)
      throws IOException {
    return List.of(
        "-Dkafka.bootstrap.servers=" + kafka,
        "-Dbroadsheet.resources=" + literal(resources),
        DATA + literal(data),
        // Java takes this one as it is and Quarkus expands it, so a dollar sign has no right
        // spelling.
        "-Djava.io.tmpdir="
            + directory.toRealPath().relativize(DataFolder.scratch(data).toRealPath()),
        "-Dbroadsheet.launcher=" + launcher().replace("$", "$$"),
        "-Dbroadsheet.topic-prefix=" + topicPrefix,
        "-Dbroadsheet.exit-with-parent=true",
        "-Dquarkus.management.host=" + Ports.LOOPBACK,
        "-Dquarkus.management.port=" + metricsPort,
        "-Dframework.log-level=WARN");
  }

  /** Quarkus would expand a path that has a dollar sign. */
  private static String literal(Path path) {
    return path.toAbsolutePath().toString().replace("$", "$$");
  }
}
