package dev.broadsheet.engine.skip;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowLimit;
import dev.broadsheet.model.change.SkippedRows;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TableVersion;
import dev.broadsheet.model.table.TypeKind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScreeningSinkTest {
  private static final ColumnType TEXT =
      new ColumnType(TypeKind.TEXT, "text", ColumnType.UNBOUNDED, 0);
  private static final String LARGE = "x".repeat(101);
  private static final Table KEYED = table(List.of(0));
  private static final Table KEYLESS = table(List.of());

  private final List<String> passed = new ArrayList<>();
  private final List<String> logged = new ArrayList<>();

  @Test
  void faultNamesEveryRowOfTheTransactionAndNothingFollowsTheFirst() {
    Fault fault =
        refusal(
            null,
            insert("1", "a"),
            insert("2", LARGE),
            insert("3", "c"),
            new Change.Insert(KEYED, row("a,b", "").with(1, Row.TOO_LARGE)));

    assertThat(passed).containsExactly("INSERT 1");
    assertThat(fault.severity()).isEqualTo(Fault.Severity.FINAL);
    assertThat(fault.cause()).contains("(id = 2)", "column body", "\"s.t#2,s.t#a%2Cb\"");
    assertThat(fault.causeWithoutValues()).doesNotContain("#", "id = 2");
  }

  @Test
  void namesOfEitherFormSkipTheirRows() {
    Change[] changes = {
      insert("é/.#", LARGE), insert("k".repeat(70), LARGE), insert("", LARGE), insert("3", "c")
    };
    Fault fault = refusal(null, changes);

    passed.clear();
    send(fault.cause().split("\"", -1)[1], null, changes);
    assertThat(passed).containsExactly("layout", "INSERT 3", "commit");
  }

  @Test
  void netChangesAreTriedAgainSinceTheRowMayShrink() {
    Fault fault = refusal(Position.of(1), insert("2", LARGE));

    assertThat(fault.severity()).isEqualTo(Fault.Severity.PERMANENT);
    assertThat(fault.remedy()).contains("change or delete the row");
  }

  @Test
  void subscribersAreRightWhetherOrNotTheyHaveASkippedRow() {
    send(
        "s.t#7",
        null,
        insert("7", "a"),
        new Change.Update(KEYED, null, row("7", "b")),
        new Change.Delete(KEYED, row("7", LARGE)),
        new Change.Update(KEYED, row("6", "c"), row("7", "c")),
        new Change.Update(KEYED, row("7", "c"), row("8", "c")));

    assertThat(passed).containsExactly("layout", "DISCARD 7", "DELETE 6", "broken", "commit");
    assertThat(logged).hasSize(5).allMatch(it -> it.contains("s.t#7"));
  }

  @Test
  void oldValuesThatNobodyNeedsDoNotCount() {
    String half = "h".repeat(60);
    send(
        null,
        null,
        new Change.Delete(KEYED, row("1", "").with(1, Row.TOO_LARGE)),
        new Change.Update(KEYED, row("2", half), row("2", half)),
        new Change.Update(KEYLESS, row("3", half), row("4", half)));

    assertThat(passed).containsExactly("DELETE 1", "UPDATE 2", "DELETE 3", "INSERT 4", "commit");
  }

  @Test
  void nameOfAKeylessRowSparesOthersThatDifferOnlyInTheLargeValue() {
    Row large = row("1", "").with(1, Row.TOO_LARGE);
    SkippedRows skipped = SkippedRows.parse(SkippedRows.name(KEYLESS, large));

    assertThat(skipped.contains(KEYLESS, large)).isTrue();
    assertThat(skipped.contains(KEYLESS, row("1", "y".repeat(9000)))).isFalse();
    assertThat(skipped.contains(KEYLESS, row("1", "y".repeat(RowLimit.LEAST)))).isTrue();
  }

  @Test
  void tableIsMendedOnlyWhenANameIsTakenAway() {
    List<String> capturePeriods =
        Stream.of("s.other#1", "s.t#1", "s.t#1,s.t#2")
            .map(it -> SkippedRows.parse(it).mark(KEYED).version().capturePeriod())
            .toList();

    assertThat(capturePeriods.get(0)).isEqualTo(KEYED.version().capturePeriod());
    for (int was = 0; was < capturePeriods.size(); was++) {
      for (int now = 0; now < capturePeriods.size(); now++) {
        assertThat(SkippedRows.continues(capturePeriods.get(was), capturePeriods.get(now)))
            .isEqualTo(was <= now);
      }
    }
    assertThat(SkippedRows.continues("other", capturePeriods.get(1))).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"7", "t#7", "s.t", "s.t#", "s.t#a b", "s.t#%", "s.t#1,,s.t#2", "s.t#~12"})
  void whatNamesNoRowIsRefused(String text) {
    assertThatThrownBy(() -> SkippedRows.parse(text)).hasMessageContaining("SCHEMA.TABLE#KEY");
  }

  @ParameterizedTest
  @CsvSource({"100, 32", "247, 32", "512, 64", "1980, 248", "65536, 512"})
  void limitFollowsTheHeap(long heap, int limit) {
    assertThat(RowLimit.forHeap(heap << 20) >> 20).isEqualTo(limit);
  }

  private Fault refusal(Position mergedSince, Change... changes) {
    return catchThrowableOfType(ReplicationException.class, () -> send(null, mergedSince, changes))
        .fault();
  }

  private void send(String skip, Position mergedSince, Change... changes) {
    SkippedRows skipped = skip == null ? SkippedRows.NONE : SkippedRows.parse(skip);
    ChangeSink sink =
        new ScreeningSink(new RowScreen(skipped, true, 100, logged::add), new Recorder());
    sink.begin(new Transaction(Position.of(2), Instant.EPOCH, "", mergedSince));
    Arrays.stream(changes).forEach(sink::change);
    sink.commit();
  }

  private final class Recorder implements ChangeSink {
    @Override
    public void begin(Transaction transaction) {}

    @Override
    public void change(Change change) {
      passed.add(
          change.getClass().getSimpleName().toUpperCase(Locale.ROOT)
              + " "
              + new String(change.subject().get(0), UTF_8));
    }

    @Override
    public void describe(Table layout) {
      passed.add(
          layout.version().capturePeriod().equals(TableVersion.BROKEN) ? "broken" : "layout");
    }

    @Override
    public void commit() {
      passed.add("commit");
    }
  }

  private static Change insert(String id, String body) {
    return new Change.Insert(KEYED, row(id, body));
  }

  private static Row row(String id, String body) {
    return new Row(new byte[][] {id.getBytes(UTF_8), body.getBytes(UTF_8)});
  }

  private static Table table(List<Integer> key) {
    return new Table(
        "test",
        new TableName("s", "t"),
        List.of(new Column("id", TEXT), new Column("body", TEXT)),
        key,
        List.of(),
        List.of(),
        new TableVersion("1", "5", "", "", List.of(), 0, true, false, false));
  }
}
