package dev.broadsheet.distribution.status;

import static dev.broadsheet.distribution.Scene.NOW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.distribution.Scene;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.protocol.progress.AgentRun;
import dev.broadsheet.protocol.progress.Report;
import java.time.Instant;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HistoryTest {
  private static final UUID UID = Scene.SUBSCRIPTION.meta().uid();

  private final Scene scene = new Scene();
  private final History history = new History();

  @Test
  void onlyTheLatestRunOfAReportingAgentIsRunning() {
    take(1, null, null);
    take(
        2,
        NOW,
        new Fault(Fault.Severity.PERMANENT, "RowNotFound", "t (id = 5).", "t.", "Mend it."));
    take(3, NOW, null);
    take(4, null, null);
    scene.say(Agent.APPLY, Report.Activity.RUNNING, null, null);

    assertThat(history.of(UID, scene, NOW, false, Scene.COMMANDS))
        .extracting(it -> it.outcome() + " " + it.message())
        .containsExactly("Running null", "Ended null", "Failed t. Mend it.", "Interrupted null");
    assertThat(history.of(UID, scene, NOW.plusSeconds(60), false, Scene.COMMANDS).get(0).outcome())
        .isEqualTo(History.Outcome.Interrupted);
  }

  @Test
  void itIsBoundedAndGoesWithItsResource() {
    IntStream.range(0, History.KEPT + 2).forEach(n -> take(n, NOW, null));

    assertThat(history.of(UID, scene, NOW, false, Scene.COMMANDS)).hasSize(History.KEPT);
    assertThat(history.surplus(uid -> true))
        .extracting(it -> it.began().getEpochSecond())
        .containsExactly(1L, 0L);
    assertThat(history.surplus(uid -> false)).hasSize(History.KEPT + 2);
  }

  private void take(int second, Instant ended, Fault fault) {
    AgentRun run =
        new AgentRun(Agent.APPLY, UID, "pod", Instant.ofEpochSecond(second), ended, fault, 1);
    history.take(run.key(), run);
  }
}
