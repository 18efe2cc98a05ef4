package dev.broadsheet.apply.sink.message;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowText;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TypeKind;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The JSON that stands for a change; docs/reference/messages.md describes it. */
final class MessageForm {
  private static final int FORMAT = 1;
  private static final JsonFactory JSON = new JsonFactory();
  private static final Pattern TIMESTAMP =
      Pattern.compile("(\\d{4}-\\d\\d-\\d\\d) ([\\d:.]+)(?:([+-]\\d\\d)(:[\\d:]+)?)?");

  private final String publication;

  /** What every message starts with. */
  record Heading(
      String operation,
      TableName table,
      @Nullable TableName partition,
      CommandName name,
      @Nullable Instant committedAt) {}

  @FunctionalInterface
  private interface Fields {
    void write(JsonGenerator out) throws IOException;
  }

  MessageForm(String publication) {
    this.publication = publication;
  }

  /** The same for all of a row's changes, until its key changes. */
  static byte[] key(TableName table, @Nullable Change change) {
    return object(
        out -> {
          name(table, out);
          if (change != null && !change.table().key().isEmpty()) {
            key(change, out);
          }
        });
  }

  /**
   * Takes the change that it is about, unless that is a whole table.
   *
   * @param withValues false for only its key
   */
  byte[] message(Heading heading, @Nullable Change change, boolean withValues) {
    if (change != null && withValues) {
      requireText(change);
    }
    return object(
        out -> {
          out.writeNumberField("format", FORMAT);
          out.writeStringField("publication", publication);
          out.writeStringField("position", heading.name().position().text());
          if (heading.name().command() != null) {
            out.writeNumberField("command", heading.name().command());
          }
          if (heading.committedAt() != null) {
            out.writeStringField("committedAt", heading.committedAt().toString());
          }
          out.writeStringField("operation", heading.operation());
          name(heading.table(), out);
          if (heading.partition() != null) {
            out.writeStringField("partition", heading.partition().toString());
          }
          if (change != null
              && (!change.table().key().isEmpty()
                  || (withValues && !(change instanceof Change.Insert)))) {
            key(change, out);
          }
          if (change != null && withValues) {
            values(change, out);
          }
        });
  }

  private static void name(TableName table, JsonGenerator out) throws IOException {
    out.writeStringField("schema", table.schema());
    out.writeStringField("table", table.name());
  }

  private static void key(Change change, JsonGenerator out) throws IOException {
    Row subject = change.subject();
    if (subject != null) {
      row("key", change.table(), subject.knowing(change.table().identity()), out);
    }
  }

  private static void values(Change change, JsonGenerator out) throws IOException {
    Table table = change.table();
    Row old = change instanceof Change.Delete delete ? delete.before() : null;
    if (change instanceof Change.Insert insert) {
      row("values", table, insert.row(), out);
    } else if (change instanceof Change.Update update) {
      old = update.before();
      row(
          "values",
          table,
          old != null && table.version().oldRows() ? update.after().over(old) : update.after(),
          out);
      out.writeArrayFieldStart("changed");
      for (int column : update.changed().stream().toArray()) {
        out.writeString(table.columns().get(column).name());
      }
      out.writeEndArray();
    }
    if (old != null && table.version().oldRows()) {
      row("old", table, old, out);
    }
  }

  private static void row(String field, Table table, Row row, JsonGenerator out)
      throws IOException {
    out.writeObjectFieldStart(field);
    for (int i = 0; i < row.size(); i++) {
      if (!row.isUnchanged(i) && isText(table, row, i)) {
        out.writeFieldName(table.columns().get(i).name());
        value(table.columns().get(i).type(), row.get(i), out);
      }
    }
    out.writeEndObject();
  }

  /** A skipped command's message has only the key, and goes without such a value. */
  private static void requireText(Change change) {
    Row subject = change.subject();
    if (subject == null) {
      return;
    }
    // Old values beyond the key are sent only if the article asks for them.
    boolean whole = change instanceof Change.Insert || change.table().version().oldRows();
    requireText(change.table(), whole ? subject : subject.only(change.table().identity()));
    if (change instanceof Change.Update update) {
      requireText(change.table(), update.after());
    }
  }

  private static void requireText(Table table, Row row) {
    for (int i = 0; i < row.size(); i++) {
      if (!isText(table, row, i)) {
        throw RowText.notUtf8(table, row, i).exception();
      }
    }
  }

  /** SQL Server's text may have half of a surrogate pair, which JSON can carry. */
  private static boolean isText(Table table, Row row, int column) {
    byte[] value = row.get(column);
    return value == null
        || table.columns().get(column).type().kind() == TypeKind.BINARY
        || RowText.isText(value);
  }

  /**
   * Many readers hold a number as a double, so only what fits one exactly is written as a number.
   */
  private static void value(ColumnType type, byte @Nullable [] value, JsonGenerator out)
      throws IOException {
    if (value == null) {
      out.writeNull();
      return;
    }
    if (type.kind() == TypeKind.INTEGER && type.precision() <= Integer.SIZE) {
      out.writeNumber(RowText.exact(value));
      return;
    }
    switch (type.kind()) {
      case BOOLEAN -> out.writeBoolean(value[0] == 't');
      case BINARY -> out.writeBinary(value);
      case TIMESTAMP, TIMESTAMP_WITH_OFFSET -> out.writeString(iso(RowText.exact(value)));
      default -> out.writeString(RowText.exact(value));
    }
  }

  /** What ISO 8601 has no form for, such as infinity, stays as the publisher writes it. */
  private static String iso(String timestamp) {
    Matcher parts = TIMESTAMP.matcher(timestamp);
    return !parts.matches()
        ? timestamp
        : parts.group(1)
            + "T"
            + parts.group(2)
            + (parts.group(3) == null
                ? ""
                : parts.group(3) + requireNonNullElse(parts.group(4), ":00"));
  }

  private static byte[] object(Fields fields) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator out = JSON.createGenerator(bytes)) {
      out.writeStartObject();
      fields.write(out);
      out.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }
}
