package dev.broadsheet.system.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.cli.migrate.Migration;
import dev.broadsheet.system.harness.Project;
import dev.broadsheet.system.harness.Scratch;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class ImportIT {
  @Test
  void scriptAsItIsSavedGivesTheSameResourcesAndItsNotesApart() throws Exception {
    String script = MigrationTest.studio().replace("\n", "\r\n");
    String expected = Migration.of(script, false, false).yaml();
    Path unicode =
        Files.writeString(
            Scratch.folder().resolve("a.sql"), "\uFEFF" + script, StandardCharsets.UTF_16LE);
    Path western =
        Files.writeString(unicode.resolveSibling("b.sql"), script, Charset.forName("windows-1252"));

    Command command = new Command("import", unicode);
    assertThat(command.standardOutput()).isEqualTo(expected);
    assertThat(command.output()).contains("@replicate_ddl");
    assertThat(new Command("import", western).finish(1))
        .contains("--encoding windows-1252")
        .hasLineCount(1);
    assertThat(new Command("import", western, "--encoding", "windows-1252").standardOutput())
        .isEqualTo(expected);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void fullDiskIsAFailure() throws Exception {
    Path script = Files.writeString(Scratch.folder().resolve("a.sql"), MigrationTest.studio());
    List<String> launcher =
        List.of(
            "sh", "-c", "exec \"$0\" \"$@\" > /dev/full", Project.file("broadsheet").toString());
    assertThat(new Command(launcher, Map.of(), "import", script).finish(1))
        .contains("the output is incomplete");
  }
}
