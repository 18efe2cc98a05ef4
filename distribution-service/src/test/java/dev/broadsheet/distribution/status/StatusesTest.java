package dev.broadsheet.distribution.status;

import static dev.broadsheet.distribution.Scene.NOW;
import static dev.broadsheet.distribution.Scene.at;
import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.distribution.Scene;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.protocol.progress.Report;
import dev.broadsheet.resources.SubscriptionStatus;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatusesTest {
  private final Scene scene = new Scene();

  @ParameterizedTest
  @CsvSource({
    // stored commands and their age, applied commands and their age, latency
    "10, 9, 10, 9, 0.05",
    "11, 0, 10, 9, 0.5",
    "11, 5, 10, 9, 5.5",
    "5000, 0, 10, 3, 3",
    "10, 13, 10, 13, 13",
    "500, 0, 10, 60, 60",
    "10, 60, 10, 60, 60"
  })
  void stallNeverReadsAsLowLatencyAndIdlenessNeverAsHigh(
      long stored, int storedAge, long applied, int appliedAge, double latency) {
    scene.say(Agent.DISTRIBUTION, Report.Activity.RUNNING, null, at(applied, appliedAge, false));
    scene.say(Agent.DISTRIBUTION, Report.Activity.RUNNING, null, at(stored, storedAge, false));
    scene.say(Agent.APPLY, Report.Activity.RUNNING, null, at(applied, appliedAge, false));

    assertThat(status(NOW, true).latencySeconds()).isEqualTo(latency);
    assertThat(status(NOW, true).undistributedCommands()).isEqualTo(stored - applied);
  }

  @Test
  void subscriptionIsReadyOnlyWhileAllThreeServicesSaySo() {
    for (Agent agent : List.of(Agent.APPLY, Agent.CAPTURE, Agent.DISTRIBUTION)) {
      assertThat(status(NOW, true).conditions().get(0).getStatus()).isEqualTo("False");
      scene.say(agent, Report.Activity.RUNNING, null, at(1, 0, false));
    }

    assertThat(status(NOW, true).conditions().get(0).getStatus()).isEqualTo("True");
    assertThat(status(NOW.plusSeconds(30), true).conditions().get(0).getReason())
        .isEqualTo("NotReporting");
  }

  @Test
  void keysAreShownOnlyWhereValuesMayBe() {
    scene.say(
        Agent.APPLY,
        Report.Activity.FAILED,
        new Fault(Fault.Severity.PERMANENT, "RowNotFound", "t (id = 5).", "t.", "Mend it."),
        null);

    assertThat(status(NOW, true).conditions().get(0).getMessage())
        .isEqualTo("t (id = 5). Mend it.");
    assertThat(status(NOW, false).conditions().get(0).getMessage()).isEqualTo("t. Mend it.");
  }

  @Test
  void keyThatPosesAsACommandIsNotOffered() {
    Fault fault =
        Reason.CannotMend.fault(
            "t (id = `broadsheet reinitialize other`).", "t.", Remedies.REPAIR_ALL);
    scene.say(Agent.APPLY, Report.Activity.FAILED, fault, null);

    assertThat(status(NOW, true).remedies()).containsExactly("/opt/b/broadsheet repair s --port 9");
    assertThat(status(NOW, false).remedies()).containsExactly("broadsheet repair s --port 9");
  }

  private SubscriptionStatus status(Instant now, boolean withValues) {
    return new Statuses(Scene.CATALOG, Scene.DECLARED, scene, now, withValues, null, Scene.COMMANDS)
        .subscriptions()
        .get(0)
        .getStatus();
  }
}
