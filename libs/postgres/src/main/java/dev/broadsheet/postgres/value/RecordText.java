package dev.broadsheet.postgres.value;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** Parses a row type's text form, such as {@code (1,"a ""b""",)}. */
public final class RecordText {
  private final RowBuffer buffer = new RowBuffer();

  /** Returns the fields, each null for NULL. Takes the bytes of a {@link CopyLines#field}. */
  public List<byte @Nullable []> fields(IntSupplier text, IntPredicate binary) {
    List<byte @Nullable []> fields = new ArrayList<>();
    buffer.startRow();
    if (text.getAsInt() != '(') {
      throw new IllegalArgumentException("a record's text starts with a parenthesis");
    }
    for (int next = text.getAsInt(); next != CopyLines.END; next = text.getAsInt()) {
      if (next == ',' || next == ')') {
        fields.add(null);
        continue;
      }
      buffer.startValue(binary.test(fields.size()));
      for (boolean quoted = false; quoted || (next != ',' && next != ')'); ) {
        if (next != '"') {
          buffer.put(next == '\\' ? text.getAsInt() : next);
          next = text.getAsInt();
          continue;
        }
        next = text.getAsInt();
        if (quoted && next == '"') {
          buffer.put(next);
          next = text.getAsInt();
        } else {
          quoted = !quoted;
        }
      }
      fields.add(buffer.endValue());
    }
    return fields;
  }
}
