package dev.broadsheet.sqlserver.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.model.filter.Selection;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.sqlserver.type.SqlType;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnreadColumnsTest {
  private static final Selection WITHOUT =
      new Selection(null, null, false, false, List.of("v"), List.of("v"), false);

  @ParameterizedTest
  @CsvSource({
    "vector, Cdc, false",
    "vector, SnapshotDiff, false",
    "text, Trigger, false",
    "json, Log, false",
    "text, Cdc, true",
    "int, Log, true"
  })
  void excludedColumnIsReadOnlyIfItCanBe(String type, CaptureMethod method, boolean read) {
    Shape table =
        new Shape(
            new Relation(1, new TableName("dbo", "t"), "", false, false, Relation.Storage.PAGES),
            List.of(field(1, "id", "int"), field(2, "v", type)),
            List.of());

    Table layout = UnreadColumns.mark(table, WITHOUT, method).layout();

    assertThat(layout.columnNames().contains("v")).isEqualTo(read);
    assertThat(WITHOUT.kept(layout)).containsExactly(0);
    assertThat(WITHOUT.choosesColumnsOf(layout)).isTrue();
    assertThat(UnreadColumns.mark(table, Selection.ALL, method)).isEqualTo(table);
  }

  private static Field field(int id, String name, String type) {
    return new Field(id, name, SqlType.parse(type), "", 0, Set.of());
  }
}
