package dev.broadsheet.postgres.value;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.postgres.session.CopyInput;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sql;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A query's rows as {@code COPY TO} writes them in its text format, in the database's own encoding.
 * The session can do nothing else until the last has come.
 */
public final class CopyLines {
  /** Follows a field's last byte. */
  public static final int END = -1;

  private final CopyInput in;

  public CopyLines(Session session, String query) {
    String copy =
        "COPY (" + query + ") TO STDOUT (ENCODING " + Sql.literal(session.encoding().name()) + ")";
    this.in = session.input(session.call(() -> session.copy().copyOut(copy)));
  }

  /** Moves to the next line; or returns false, once. */
  public boolean next() {
    return in.next();
  }

  /** The line, if it is short. */
  byte @Nullable [] whole() {
    return in.whole();
  }

  /** The next field's bytes and then {@link #END}, which must all be taken; or null for NULL. */
  public @Nullable IntSupplier field() {
    int first = in.get() & 0xFF;
    if (first == '\\' && in.peek() == 'N') {
      in.skip(2);
      return null;
    }
    return new IntSupplier() {
      private boolean started;

      @Override
      public int getAsInt() {
        int next = started ? in.get() & 0xFF : first;
        started = true;
        return switch (next) {
          case '\t', '\n' -> END;
          case '\\' -> CopyReader.unescape(in.get()) & 0xFF;
          default -> next;
        };
      }
    };
  }

  /** The next field, which is short, ASCII and not NULL. */
  public String text() {
    IntSupplier field = requireNonNull(field());
    StringBuilder text = new StringBuilder();
    for (int next = field.getAsInt(); next != END; next = field.getAsInt()) {
      text.append((char) next);
    }
    return text.toString();
  }
}
