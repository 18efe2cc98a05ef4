package dev.broadsheet.distribution.status;

import static dev.broadsheet.distribution.Scene.NOW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.distribution.Scene;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.protocol.progress.OperationRecord;
import dev.broadsheet.protocol.progress.OperationRecord.Type;
import dev.broadsheet.protocol.progress.Report;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OperationHistoryTest {
  private final Scene scene = new Scene();
  private final OperationHistory history = new OperationHistory();

  @Test
  void eachChangeOfPhaseIsOneEntryAlsoAcrossARestartAndQuotesNoKey() {
    PhaseWatch watch = new PhaseWatch(history, NOW);
    assertThat(look(watch, 0)).as("Pending, which has not lasted").isEmpty();
    Stream.of(Agent.APPLY, Agent.CAPTURE, Agent.DISTRIBUTION)
        .forEach(it -> scene.say(it, Report.Activity.RUNNING, null, null));
    assertThat(look(watch, 1)).containsExactly("It is Replicating.", "It is Replicating.");
    assertThat(look(watch, 2)).isEmpty();

    PhaseWatch restarted = new PhaseWatch(history, NOW.plusSeconds(3));
    assertThat(look(restarted, 3)).isEmpty();
    scene.say(
        Agent.APPLY,
        Report.Activity.FAILED,
        Reason.CannotMend.fault("Key 5.", "A key.", Remedies.REINITIALIZE),
        null);
    assertThat(look(restarted, 4))
        .containsExactly(
            "It is Stopped, and was Replicating. CannotMend: A key. Run `broadsheet reinitialize s --port 9`.");
  }

  @Test
  void pendingIsAnEntryOnceItLasts() {
    PhaseWatch watch = new PhaseWatch(history, NOW);
    look(watch, 0);
    assertThat(look(watch, 11))
        .hasSize(2)
        .allMatch(it -> it.startsWith("It is Pending. Pending: Waiting for"));
  }

  @Test
  void phasesDoNotPushARequestOutAndADeletedResourcesEntriesStayForAWeek() {
    add(0, Type.Requested);
    IntStream.rangeClosed(1, OperationHistory.KEPT + 1).forEach(it -> add(it, Type.PhaseChanged));

    assertThat(history.surplus(any -> false, NOW.plus(Duration.ofDays(6))))
        .extracting(OperationRecord::at)
        .containsExactly(NOW.plusSeconds(1));
    assertThat(history.surplus(any -> true, NOW.plus(Duration.ofDays(8)))).hasSize(1);
    assertThat(history.surplus(any -> false, NOW.plus(Duration.ofDays(8))))
        .hasSize(OperationHistory.KEPT + 2);
  }

  private void add(int second, Type type) {
    OperationRecord it =
        OperationRecord.of(
            Kind.Subscription, Scene.SUBSCRIPTION.meta(), NOW.plusSeconds(second), type, "");
    history.take(it.key(), it);
  }

  private List<String> look(PhaseWatch watch, int second) {
    List<OperationRecord> changes =
        watch.changes(
            new Statuses(
                Scene.CATALOG,
                Scene.DECLARED,
                scene,
                NOW.plusSeconds(second),
                false,
                null,
                Scene.COMMANDS));
    changes.forEach(it -> history.take(it.key(), it));
    return changes.stream().map(OperationRecord::message).toList();
  }
}
