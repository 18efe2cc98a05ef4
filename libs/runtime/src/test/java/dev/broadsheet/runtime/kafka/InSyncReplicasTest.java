package dev.broadsheet.runtime.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InSyncReplicasTest {
  @ParameterizedTest
  @CsvSource({
    "b.log.p.1, 1, 1",
    "b.log.p.1, 2, 2",
    "b.progress, 2, 1",
    "b.progress, 3, 2",
    "b.catalog, 3, 2",
    "b.log.p.1, 5, 3"
  })
  void newTopicNeedsAMajority(String topic, int copies, int wanted) {
    assertThat(InSyncReplicas.wanted(topic, copies)).isEqualTo(wanted);
  }

  @ParameterizedTest
  @CsvSource({"1, 1, 1", "3, 1, 2", "3, 3, 3", "6, 2, 2", "1, 2, 1"})
  void existingTopicIsNeverLeftOnOneBrokerOrWantingMoreThanItHas(
      int copies, int setting, int after) {
    assertThat(InSyncReplicas.corrected("b.catalog", copies, setting).orElse(setting))
        .isEqualTo(after);
  }
}
