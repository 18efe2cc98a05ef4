package dev.broadsheet.engine.filter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.ComputedView;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.filter.Selection;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.ComputedColumn;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TypeKind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** From capture's changes to what a subscription sees of them. A dot is an unchanged value. */
class ComputingSinkTest {
  private static final List<Column> COLUMNS = List.of(text("id"), text("a"), text("b"));
  private static final Table PLAIN =
      new Table(
          "sqlserver", new TableName("s", "t"), COLUMNS, List.of(0), List.of("ab"), List.of());
  private static final Table TABLE = evaluating("f", "1");
  private static final ComputedView ALL = new ComputedView(any -> true);

  private final ScriptedServer server = new ScriptedServer();
  private final List<String> log = new ArrayList<>();
  private final List<String> passed = new ArrayList<>();
  private ComputedView view = ALL;
  private final ComputingSink sink =
      new ComputingSink(new Filters(server, new ExclusionGuard(), log::add), new Viewer());

  @Test
  void oneQueryServesManyTransactionsAndTheirOrderIsKept() {
    transaction(insert("1 x y"), new Change.Insert(PLAIN, row("2 p q")));
    transaction(
        insert("3 x y"),
        new Change.Update(TABLE, null, row("1 x z")),
        new Change.Delete(TABLE, row("3 . .")));

    assertThat(flushed()).isEqualTo("( 1 x y xy, 2 p q, ) ( 3 x y xy, 1 x z xz, 3 . . ., )");
    assertThat(server.queries).containsExactly(List.of("xy", "xz"));
  }

  @Test
  void tableWithoutSuchAColumnNeitherWaitsNorAsks() {
    server.away = true;
    transaction(new Change.Insert(PLAIN, row("1 x y")));

    assertThat(passed).containsExactly("(", "1 x y,", ")");
  }

  @Test
  void valueThatCannotBeHadIsNullAndIsReported() {
    transaction(insert("1 x y"), insert("2 b ad"), insert("3 hu ge"), insert("4 p q"));

    assertThat(flushed()).isEqualTo("( 1 x y xy, 2 b ad null, 3 hu ge null, 4 p q pq, )");
    assertThat(log).hasSize(2).allMatch(it -> it.contains("computed column ab of s.t"));
  }

  @Test
  void faultThatIsNoRowsGivesNoNull() {
    server.away = true;
    transaction(insert("1 x y"));
    assertThatThrownBy(sink::flush).hasMessageContaining("away");

    server.away = false;
    server.refusesFilters = true;
    assertThatThrownBy(() -> new Filters(server).computed(TABLE).ofRows(List.of(row("1 x y"))))
        .isInstanceOf(ReplicationException.class);
    assertThat(passed).containsExactly("(");
  }

  @Test
  void updateThatLacksAValueResynchronisesOnlyThoseWhoTakeTheColumn() {
    Change[] updates = {
      new Change.Update(TABLE, null, row("1 . .")), new Change.Update(TABLE, null, row("2 x ."))
    };
    transaction(updates);
    assertThat(flushed()).isEqualTo("( 1 . . ., broken 2 x . ., )");

    view = ComputedView.NONE;
    transaction(updates);
    assertThat(flushed()).isEqualTo("( 1 . ., 2 x ., )");
  }

  @Test
  void rowWithoutAKeyHasItsOldValue() {
    transaction(new Change.Delete(TABLE.withoutKey(), row("1 x y")));

    assertThat(flushed()).isEqualTo("( 1 x y xy, )");
  }

  @Test
  void anotherFormulaOrFunctionBeginsACapturePeriodOnlyForThoseWhoTakeTheColumn() {
    List<Table> layouts =
        Stream.of(PLAIN, TABLE, evaluating("g", "1"), evaluating("f", "2"))
            .map(Table::completed)
            .toList();

    assertThat(layouts).map(it -> ALL.of(it).version().capturePeriod()).doesNotHaveDuplicates();
    assertThat(layouts).map(ComputedView.NONE::of).containsOnly(PLAIN);
  }

  @Test
  void columnIsPublishedOnlyWithAllThatItReads() {
    assertThat(Stream.of("a", "ab", "other"))
        .map(
            it ->
                new Filters(server)
                    .select(
                        new Selection(null, null, true, false, List.of(it), List.of(), false),
                        TABLE)
                    .layout()
                    .evaluated()
                    .size())
        .containsExactly(0, 0, 1);
  }

  private String flushed() {
    sink.flush();
    String all = String.join(" ", passed);
    passed.clear();
    return all;
  }

  private void transaction(Change... changes) {
    sink.begin(new Transaction(Position.START, Instant.EPOCH));
    List.of(changes).forEach(sink::change);
    sink.commit();
  }

  private static Table evaluating(String formula, String stamp) {
    return PLAIN.evaluating(
        List.of(new ComputedColumn(4, text("ab"), formula, COLUMNS.subList(1, 3), stamp)));
  }

  private static Column text(String name) {
    return new Column(name, new ColumnType(TypeKind.TEXT, "text", ColumnType.UNBOUNDED, 0));
  }

  private static Change insert(String values) {
    return new Change.Insert(TABLE, row(values));
  }

  private static Row row(String values) {
    return new Row(
        Stream.of(values.split(" "))
            .map(it -> it.equals(".") ? Row.UNCHANGED : it.getBytes(UTF_8))
            .toArray(byte[][]::new));
  }

  private final class Viewer implements ChangeSink {
    @Override
    public void begin(Transaction transaction) {
      passed.add("(");
    }

    @Override
    public void change(Change change) {
      if (!change.table().evaluated().isEmpty()) {
        ComputedView.pass(change, view.of(change.table()), this);
        return;
      }
      Row row = change.subject();
      passed.add(
          IntStream.range(0, row.size())
              .mapToObj(
                  i ->
                      row.isUnchanged(i)
                          ? "."
                          : row.get(i) == null ? "null" : new String(row.get(i), UTF_8))
              .collect(joining(" ", "", ",")));
    }

    @Override
    public void describe(Table layout) {
      passed.add(layout.version().capturePeriod());
    }

    @Override
    public void commit() {
      passed.add(")");
    }
  }
}
