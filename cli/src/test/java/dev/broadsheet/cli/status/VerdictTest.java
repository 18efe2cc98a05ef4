package dev.broadsheet.cli.status;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VerdictTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Replicating | True  | 'latencySeconds': 59 | 0",
        "Replicating | True  | 'latencySeconds': 61 | 1",
        "Scheduled   | True  | 'latencySeconds': 9000 | 0",
        "Replicating | True  | 'notices': [] | 2",
        "Paused      | False | 'latencySeconds': 0 | 1",
        "Stopped     | False | 'latencySeconds': 0 | 1",
        "Replicating | True  | 'latencySeconds': 0, 'validation': {'differingRows': 1} | 1",
        "Replicating | True  | 'latencySeconds': 0, 'validation': {'result': 'Match'}, 'tables': {'differing': 1} | 1"
      },
      quoteCharacter = '~')
  void exitStatusSaysWhetherAllIsWell(String phase, String ready, String more, int status)
      throws Exception {
    String json =
        "{'status': {'phase': '%s', 'conditions': [{'status': '%s'}], %s}}"
            .formatted(phase, ready, more);
    List<ResourceView> one =
        List.of(new ResourceView(new ObjectMapper().readTree(json.replace('\'', '"'))));

    assertThat(Verdict.of(List.of(), one, List.of(), true, Duration.ofMinutes(1)).exitStatus())
        .isEqualTo(status);
    assertThat(
            Verdict.of(List.of(), one, List.of("a.yaml"), true, Duration.ofMinutes(1)).exitStatus())
        .isEqualTo(1);
    assertThat(Verdict.of(List.of(), one, List.of(), false, Duration.ofMinutes(1)).exitStatus())
        .isEqualTo(2);
  }

  @Test
  void installationWithoutResourcesIsNotTakenForWell() {
    assertThat(Verdict.of(List.of(), List.of(), List.of(), true, Duration.ZERO).exitStatus())
        .isEqualTo(2);
  }
}
