package dev.broadsheet.model.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TypeKind;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KeyOrderTest {
  private static final ColumnType INT = new ColumnType(TypeKind.INTEGER, "int", 32, 0);
  private static final Call DELETE = new Call(Call.Operation.DELETE, Call.Syntax.CALL, null);

  /** As AdventureWorks has it. */
  private static final Table HISTORY = table(0, 3, 1, 2);

  @Test
  void keyIsDeclaredInColumnOrderAndNumberedByItsIndex() {
    assertThat(DELETE.parameters(HISTORY, KeyOrder.COLUMNS))
        .extracting(it -> it.name() + "=" + it.column())
        .containsExactly("pkc1=0", "pkc3=1", "pkc4=2", "pkc2=3");
  }

  @Test
  void nativeNamesMeanColumnOrder() {
    assertThat(declared(false, "pkc1", "PKC3", "pkc4", "pkc2")).contains(KeyOrder.COLUMNS);
  }

  @Test
  void countedNamesMeanIndexOrderOnlyInAProcedureThatWasGenerated() {
    assertThat(declared(true, "pkc1", "pkc2", "pkc3", "pkc4")).contains(KeyOrder.INDEX);
    assertThat(declared(false, "pkc1", "pkc2", "pkc3", "pkc4")).isEmpty();
  }

  @Test
  void parametersThatAreNamedAfterTheirColumnsGiveTheOrder() {
    assertThat(declared(false, "entity", "old_start", "pkDepartment", "p_shift"))
        .contains(KeyOrder.INDEX);
    assertThat(declared(false, "Entity", "Department", "Shift", "Start"))
        .contains(KeyOrder.COLUMNS);
    assertThat(declared(false, "Start", "Shift", "Department", "Entity")).isEmpty();
  }

  @Test
  void typesThatFitOnlyOneOrderGiveIt() {
    for (KeyOrder order : KeyOrder.values()) {
      assertThat(KeyOrder.declared(DELETE, HISTORY, List.of(), false, order::equals))
          .contains(order);
    }
  }

  @Test
  void nothingIsAskedOfAProcedureWhereTheOrdersAgree() {
    assertThat(KeyOrder.declared(DELETE, table(1, 3), List.of(), false, it -> true)).isPresent();
    Call whole = new Call(Call.Operation.DELETE, Call.Syntax.XCALL, null);
    assertThat(KeyOrder.declared(whole, HISTORY, List.of(), false, it -> true)).isPresent();
  }

  @Test
  void procedureThatIsGeneratedAgainKeepsItsOrder() {
    assertThat(KeyOrder.replacing(DELETE, HISTORY, List.of())).isEqualTo(KeyOrder.COLUMNS);
    for (KeyOrder order : KeyOrder.values()) {
      List<String> names =
          DELETE.parameters(HISTORY, order).stream().map(Call.Parameter::name).toList();
      assertThat(KeyOrder.replacing(DELETE, HISTORY, names)).isEqualTo(order);
    }
  }

  private static Optional<KeyOrder> declared(boolean generated, String... names) {
    return KeyOrder.declared(DELETE, HISTORY, List.of(names), generated, it -> true);
  }

  private static Table table(Integer... key) {
    return new Table(
        "test",
        new TableName("dbo", "history"),
        Stream.of("Entity", "Department", "Shift", "Start").map(it -> new Column(it, INT)).toList(),
        List.of(key),
        List.of(),
        List.of());
  }
}
