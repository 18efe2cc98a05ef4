package dev.broadsheet.apply.share;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.engine.subscriber.RowSet;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TypeKind;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShareTest {
  private static final List<Column> COLUMNS =
      List.of(
          new Column("id", new ColumnType(TypeKind.INTEGER, "int", 32, 0)),
          new Column("site", new ColumnType(TypeKind.TEXT, "text", 9, 0)),
          new Column("origin", new ColumnType(TypeKind.TEXT, "text", 9, 0)));

  @Test
  void subscriptionThatIsAloneHasTheWholeTableWhateverItsFilter() {
    assertThat(Share.of(filtered("id < 5", false), List.of(), COLUMNS))
        .isEqualTo(new Share(RowSet.ALL, null));
  }

  @Test
  void rivalThatHasGoneCountsUntilOneOfItsNameTakesItsPlace() {
    Rival first = new Rival(UUID.randomUUID(), filtered(null, false), false, false);
    Rival again = new Rival(UUID.randomUUID(), filtered("id < 5", false), false, false);

    List<Rival> met = Rival.merge(List.of(), List.of(first));

    assertThat(met).containsExactly(new Rival(first.uid(), first.claim(), false, true));
    assertThat(Rival.merge(List.of(again), met)).containsExactly(again);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "id < 5          | id >= 5         | false | true",
        "id < 5          | id >= 5         | true  | true",
        "site = 'a'      | site IN ('b')   | true  | true",
        "site = 'a'      | site <> 'a'     | false | true",
        "site = 'a'      | site <> 'a'     | true  | false",
        "site = 'a'      | NOT site = 'a'  | true  | false",
        "site < 'm'      | site >= 'm'     | false | false",
        "id < 5          | id < 5          | false | false",
        "id < 5          |                 | false | false",
        "id < 5          | absent = 1      | false | false"
      })
  void twoFiltersTellRowsApartOnlyIfTheSubscriberReadsBothAsThePublishersDo(
      String one, String other, boolean foreign, boolean known) {
    Claim first = filtered(one, foreign);
    Claim second = filtered(other, foreign);

    assertThat(Share.of(first, List.of(second), COLUMNS).isKnown()).isEqualTo(known);
    assertThat(Share.of(second, List.of(first), COLUMNS).isKnown()).isEqualTo(known);
  }

  @Test
  void unequalTextTellsNothingWhereTheSubscribersColumnHasAnotherCollation() {
    List<Column> caseless =
        List.of(new Column("site", new ColumnType(TypeKind.TEXT, "text COLLATE caseless", 9, 0)));
    Claim first = filtered("site = 'a'", false);

    assertThat(Share.of(first, List.of(filtered("site = 'b'", false)), caseless).isKnown())
        .isTrue();
    assertThat(Share.of(first, List.of(filtered("site <> 'a'", false)), caseless).isKnown())
        .isFalse();
  }

  @Test
  void constantsTellRowsApartOnlyIfTheyDiffer() {
    Claim north = withConstants(Map.of("origin", "north"));

    assertThat(
            Share.of(north, List.of(withConstants(Map.of("origin", "south"))), COLUMNS).isKnown())
        .isTrue();
    assertThat(Share.of(north, List.of(north), COLUMNS).isKnown()).isFalse();
    assertThat(Share.of(north, List.of(withConstants(Map.of())), COLUMNS).isKnown()).isFalse();
  }

  private static Claim filtered(String filter, boolean foreign) {
    return new Claim(
        "s",
        new TableName("s", "t"),
        Map.of(),
        Stream.ofNullable(filter).toList(),
        foreign,
        COLUMNS);
  }

  private static Claim withConstants(Map<String, String> constants) {
    return new Claim("s", new TableName("s", "t"), constants, List.of(), false, List.of());
  }
}
