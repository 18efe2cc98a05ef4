package dev.broadsheet.sqlserver.type;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.TypeKind;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyFoldingTest {
  private static final ColumnType TEXT = new ColumnType(TypeKind.TEXT, "text", 9, 0);

  @ParameterizedTest
  @CsvSource({
    "SQL_Latin1_General_CP1_CI_AS, Straße, 'STRASSE  ', true",
    "SQL_Latin1_General_CP1_CI_AS, é, É, true",
    "SQL_Latin1_General_CP1_CI_AS, é, e, false",
    "SQL_Latin1_General_CP1_CI_AS, a, ' a', false",
    "SQL_Latin1_General_CP1_CI_AS, a😀, a, true",
    "Latin1_General_100_CI_AS_SC, a😀, a, false",
    "Latin1_General_CI_AI, é, E, true",
    "Latin1_General_CS_AS, a, A, false",
    "Japanese_CI_AS, ｶ, か, true",
    "Japanese_CI_AS_KS, カ, か, false",
    "Japanese_CI_AS_WS, Ａ, A, false",
    "Latin1_General_BIN2, a, 'a ', true",
    "Latin1_General_BIN2, a, A, false"
  })
  void valuesFoldTogetherWhereTheirCollationIgnoresTheDifference(
      String collation, String one, String other, boolean same) {
    UnaryOperator<String> fold = KeyFolding.of(text(collation), TEXT).orElseThrow();

    assertThat(fold.apply(one).equals(fold.apply(other))).isEqualTo(same);
  }

  @Test
  void nothingIsFoldedForACopyWithTheSameCollationOrAKeyThatIsNotText() {
    SqlType column = text("Latin1_General_CI_AS");
    SqlType wider = new SqlType("nvarchar", 99, 0, column.collation());

    assertThat(KeyFolding.of(column, wider.columnType())).isEmpty();
    assertThat(KeyFolding.of(column, text("Latin1_General_CI_AS_KS").columnType())).isPresent();
    assertThat(KeyFolding.of(new SqlType("int", 0, 0), TEXT)).isEmpty();
  }

  private static SqlType text(String collation) {
    return new SqlType("nvarchar", 9, 0, collation);
  }
}
