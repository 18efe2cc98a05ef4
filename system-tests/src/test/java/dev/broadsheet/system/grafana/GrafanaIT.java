package dev.broadsheet.system.grafana;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.harness.Program;
import dev.broadsheet.system.harness.Project;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The dashboards, as TypeScript's compiler finds them against Grafana's published types. */
class GrafanaIT {
  private static final Path FOLDER = Path.of("target", "grafana");

  @BeforeAll
  static void install() throws IOException {
    Files.createDirectories(FOLDER);
    for (String file : List.of("package.json", "types.ts")) {
      Files.writeString(FOLDER.resolve(file), Project.text("system-tests/grafana/" + file));
    }
    Program.run("", "npm", "install", "--ignore-scripts", "--prefix", FOLDER).succeeded();
  }

  @ParameterizedTest
  @ValueSource(strings = {"overview", "subscription"})
  void dashboardHasOnlyFieldsAndValuesThatGrafanaKnows(String name) throws IOException {
    compile(dashboard(name)).succeeded();
  }

  @ParameterizedTest
  @CsvSource({
    "lineWidth, lineWide",
    "\"never\", \"nevr\"",
    "colorMode, colourMode",
    "\"absolute\", \"total\"",
    "graphTooltip, tooltips"
  })
  void slipIsFound(String right, String wrong) throws IOException {
    assertThat(compile(dashboard("overview").replace(right, wrong)).output())
        .contains("error TS", wrong.replace("\"", ""));
  }

  private static String dashboard(String name) {
    return Project.text("k8s/monitoring/dashboards/broadsheet-" + name + ".json");
  }

  private static Program compile(String json) throws IOException {
    Path source =
        Files.writeString(
            Files.createTempFile(FOLDER, "dashboard", ".ts"),
            "import type { Dashboard } from './types'; export const dashboard: Dashboard = "
                + json);
    return Program.run(
        "",
        FOLDER.resolve("node_modules/.bin/tsc"),
        "--noEmit",
        "--strict",
        "--skipLibCheck",
        "--module",
        "preserve",
        "--target",
        "es2022",
        source);
  }
}
