package dev.broadsheet.system.postgres;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Program;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A database's schema as {@code pg_dump --schema-only} has it. */
final class SchemaDump {
  private static final String PROGRAM = System.getProperty("pg_dump", "pg_dump");

  /** What Broadsheet puts in a publisher, and the replica identity, which is only for its log. */
  private static final Pattern OWN = Pattern.compile("broadsheet_[0-9a-f]{32}|REPLICA IDENTITY");

  private SchemaDump() {}

  /** Its statements, sorted. Skips the test without a pg_dump that is as new as the server. */
  static List<String> of(Database database) {
    assumeTrue(
        (PROGRAM.contains("/") || Program.isInstalled(PROGRAM))
            && Program.run("", PROGRAM, "--version")
                .succeeded()
                .matches(".*\\) (1[89]|[2-9]\\d).*"),
        "needs pg_dump 18 or later, on the path or in -Dpg_dump");
    Map<String, String> secret = database.secret();
    String dump =
        Program.run(
                "",
                PROGRAM,
                "--schema-only",
                "--no-owner",
                "--no-privileges",
                "--no-comments",
                "--no-publications",
                "--exclude-schema=broadsheet*",
                "--host",
                secret.get("host"),
                "--port",
                secret.get("port"),
                "--username",
                "postgres",
                secret.get("database"))
            .succeeded();
    return Stream.of(
            dump.replaceAll("(?m)^(--|\\\\|SET |SELECT pg_catalog).*\n", "").split(";\n\n"))
        .map(String::strip)
        .filter(it -> !it.isEmpty() && !it.startsWith("\\") && !OWN.matcher(it).find())
        .sorted()
        .toList();
  }
}
