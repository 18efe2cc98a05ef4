package dev.broadsheet.postgres.value;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowText;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.postgres.session.Currency;
import dev.broadsheet.postgres.session.ServerEncoding;
import dev.broadsheet.postgres.session.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Converts some columns' values between the form that one database has for them and the form in
 * which they travel. Those differ in the encoding of text, and in where money has its point.
 */
public final class RowForms {
  private final ServerEncoding encoding;
  private final Currency currency;
  private final boolean[] binary;
  private final Map<Integer, MoneyShape> money = new HashMap<>();

  private RowForms(Session session, List<Column> columns, boolean findMoney) {
    this.encoding = session.encoding();
    this.currency = session.currency();
    this.binary = TextValues.binaryColumns(columns);
    Map<String, Optional<MoneyShape>> shapes = new HashMap<>();
    for (int i = 0; findMoney && i < columns.size(); i++) {
      int column = i;
      ColumnType type = columns.get(i).type();
      if (type.kind() == TypeKind.NATIVE) {
        shapes
            .computeIfAbsent(type.declaration(), it -> MoneyShape.of(session, it))
            .ifPresent(shape -> money.put(column, shape));
      }
    }
  }

  /** For values that are this database's own. */
  public static RowForms of(Session session, List<Column> columns) {
    return new RowForms(session, columns, !session.currency().isUsual());
  }

  /** For values of any database, which this one may be unable to hold. */
  public static RowForms forWriting(Session session, List<Column> columns) {
    return new RowForms(session, columns, true);
  }

  /** Whether a column has money that is converted. */
  public boolean hasMoney() {
    return !money.isEmpty();
  }

  /** Takes values in the database's encoding, and overwrites them. */
  public Row fromStored(byte[][] values) {
    for (int i = 0; !encoding.needsNoConversion() && i < values.length; i++) {
      if (!binary[i] && isValue(values[i])) {
        values[i] = encoding.toUtf8(values[i]);
      }
    }
    return fromServer(new Row(values));
  }

  /** Takes values in UTF-8. */
  public Row fromServer(Row row) {
    Row amounts = row;
    if (!currency.isUsual()) {
      for (int column : money.keySet()) {
        amounts = rewrite(amounts, column, it -> Money.toAmount(it, currency));
      }
    }
    return amounts;
  }

  /** Throws if the database would refuse a value's bytes, or change an amount. */
  public Row toServer(Table layout, Row row) {
    for (int i = 0; !encoding.holdsAnyBytes() && i < binary.length; i++) {
      byte[] value = row.get(i);
      if (!binary[i] && value != null && !RowText.isUtf8(value)) {
        throw RowText.notUtf8(layout, row, i).exception();
      }
      if (!binary[i] && value != null && !encoding.holds(value)) {
        throw RowText.uncarriable(
                layout,
                row,
                i,
                "has a character that the subscriber's encoding, " + encoding.name() + ", lacks",
                "Use a subscriber with the encoding UTF8. Or correct the value on the publisher and run "
                    + Remedies.repair(layout.name().toString())
                    + ".")
            .exception();
      }
    }
    return hasMoney() ? withSessionsMoney(layout, row) : row;
  }

  private Row withSessionsMoney(Table layout, Row row) {
    Row stored = row;
    for (int column : money.keySet()) {
      try {
        stored = rewrite(stored, column, it -> Money.toSession(it, currency));
      } catch (Money.Unfit e) {
        throw RowText.uncarriable(
                layout,
                row,
                column,
                String.valueOf(e.getMessage()),
                "Give the subscriber's database the publisher's lc_monetary, and run "
                    + Remedies.repair(layout.name().toString())
                    + ".")
            .exception(e);
      }
    }
    return stored;
  }

  /** One value of a row that came from this database, and so fits it. */
  public byte @Nullable [] toServer(Row row, int column) {
    return (money.containsKey(column)
            ? rewrite(row, column, it -> Money.toSession(it, currency))
            : row)
        .get(column);
  }

  private Row rewrite(Row row, int column, UnaryOperator<String> amounts) {
    byte[] value = row.get(column);
    if (value == null || !isValue(value)) {
      return row;
    }
    MoneyShape shape = requireNonNull(money.get(column));
    return row.with(
        column, shape.rewrite(new String(value, ISO_8859_1), amounts).getBytes(ISO_8859_1));
  }

  private static boolean isValue(byte @Nullable [] value) {
    return value != null && value != Row.UNCHANGED && !Row.isUnread(value);
  }
}
