package dev.broadsheet.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.broadsheet.model.table.TableName;
import org.junit.jupiter.api.Test;

class GeneratedTest {
  private static final TableName TABLE = new TableName("s", "t");
  private static final TableName PROCEDURE = new TableName("s", "ins_t");
  private static final String OLD = Generated.signed(TABLE, "BEGIN insert a");
  private static final String NEW = Generated.signed(TABLE, "BEGIN insert a, b");

  @Test
  void generatedProcedureIsReplacedOnlyByAnotherText() {
    assertThat(Generated.isOutdated(PROCEDURE, OLD, TABLE, NEW)).isTrue();
    assertThat(Generated.isOutdated(PROCEDURE, OLD + ";\n", TABLE, OLD)).isFalse();
  }

  @Test
  void procedureThatSomebodyHasEditedOrWrittenIsNeverReplaced() {
    assertThat(Generated.isOutdated(PROCEDURE, OLD.replace("insert", "audit"), TABLE, NEW))
        .isFalse();
    assertThat(Generated.isOutdated(PROCEDURE, "BEGIN insert a END", TABLE, NEW)).isFalse();
  }

  @Test
  void anotherTablesProcedureIsRefused() {
    assertThatThrownBy(() -> Generated.isOutdated(PROCEDURE, OLD, new TableName("other", "t"), NEW))
        .hasMessageContaining("generated for another table");
  }
}
