package dev.broadsheet.model.fault;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.model.table.TableName;
import java.io.OutputStream;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RemedyCommandsTest {
  private static final RemedyCommands FOLDER =
      RemedyCommands.of("/opt/my tools/broadsheet", " --port 9", "/etc/b");

  @Test
  void commandHasTheProgramTheNameAndThePort() {
    assertThat(FOLDER.ofSubscription("default", "reports", "sales").fill(Remedies.RESYNCHRONIZE))
        .isEqualTo(
            "Run `'/opt/my tools/broadsheet' repair reports --port 9`, or for a new copy `'/opt/my tools/broadsheet' reinitialize reports --port 9`.");
  }

  @Test
  void pathsAreKeptFromThoseWhoMayNotSeeThem() {
    String remedy = Remedies.SETUP_SCRIPT + Remedies.START_AGAIN;
    assertThat(FOLDER.listedIn(remedy).get(0)).endsWith("broadsheet' check /etc/b --script");
    assertThat(FOLDER.withoutPaths().ofSubscription("shop", "reports", "sales").listedIn(remedy))
        .containsExactly(
            "broadsheet check FOLDER --script",
            "broadsheet delete publication shop/sales --port 9",
            "broadsheet repair publication shop/sales --port 9");
  }

  @Test
  void onKubernetesEvenTheDefaultNamespaceIsNamed() {
    assertThat(RemedyCommands.PLAIN.ofPublication("default", "sales").listedIn(Remedies.REPAIR_ALL))
        .containsExactly("broadsheet repair publication default/sales");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"plain", "two  spaces", "it's", "`id` $(id) $HOME", "\"; \\ ü #", "SUBSCRIPTION"})
  void shellGivesTheCommandAnyTablesNameAsOneWord(String name) throws Exception {
    TableName table = new TableName("dbo", name);
    List<String> commands =
        RemedyCommands.of("echo_last", "", null)
            .ofSubscription("a", "b", "c")
            .listedIn(Remedies.repair(table.toString()));
    Process shell = new ProcessBuilder("sh").start();
    try (OutputStream script = shell.getOutputStream()) {
      script.write(("echo_last() { printf %s \"$#:$4\"; }\n" + commands.get(0)).getBytes(UTF_8));
    }
    assertThat(new String(shell.getInputStream().readAllBytes(), UTF_8)).isEqualTo("4:" + table);
  }
}
