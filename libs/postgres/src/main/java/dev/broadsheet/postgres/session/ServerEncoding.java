package dev.broadsheet.postgres.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowLimit;
import dev.broadsheet.model.fault.ReplicationException;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns a database's text into UTF-8, and knows which characters it can hold.
 *
 * <p>The server can do that itself, but then one character with no Unicode equivalent fails the
 * whole COPY or replication stream, and names no row. So rows are read as they are stored, and the
 * server is asked once for each character.
 */
public final class ServerEncoding {
  private static final Set<String> NO_EQUIVALENT = Set.of("22P05", "22021");

  private final String name;
  private final boolean anyBytes;
  private final boolean utf8;
  private final Supplier<Session> connect;
  private final Map<Integer, byte[]> characters = new ConcurrentHashMap<>();
  private final Map<Integer, Boolean> held = new ConcurrentHashMap<>();
  private @Nullable Session session;

  ServerEncoding(String name, Supplier<Session> connect) {
    this.name = name;
    this.anyBytes = name.equals("SQL_ASCII");
    this.utf8 = name.equals("UTF8");
    this.connect = connect;
  }

  public String name() {
    return name;
  }

  /** Whether the database stores any bytes as text, without knowing what they mean. */
  public boolean holdsAnyBytes() {
    return anyBytes;
  }

  /** Whether values travel as they are stored. */
  public boolean needsNoConversion() {
    return utf8 || anyBytes;
  }

  /** Returns {@link Row#NOT_TEXT} if a character has no equivalent. */
  public byte[] toUtf8(byte[] stored) {
    if (needsNoConversion()) {
      return stored;
    }
    long length = convert(stored, null);
    if (length < 0 || length > RowLimit.bytes()) {
      return length < 0 ? Row.NOT_TEXT : Row.TOO_LARGE;
    }
    byte[] converted = new byte[(int) length];
    convert(stored, converted);
    return converted;
  }

  /** Whether the database has every character of some well-formed UTF-8. */
  public boolean holds(byte[] text) {
    return needsNoConversion()
        || new String(text, UTF_8)
            .codePoints()
            .allMatch(it -> it < 0x80 || held.computeIfAbsent(it, this::has));
  }

  private boolean has(int character) {
    return convert(Character.toString(character).getBytes(UTF_8), "UTF8", name) != Row.NOT_TEXT;
  }

  /** Returns the length in UTF-8, or -1. */
  private long convert(byte[] stored, byte @Nullable [] out) {
    long length = 0;
    for (int at = 0; at < stored.length; ) {
      if (stored[at] >= 0) {
        if (out != null) {
          out[(int) length] = stored[at];
        }
        length++;
        at++;
        continue;
      }
      int code = 0;
      for (int end = Math.min(stored.length, at + width(stored[at])); at < end; at++) {
        code = code << 8 | (stored[at] & 0xFF);
      }
      byte[] character = characters.computeIfAbsent(code, this::ask);
      if (character == Row.NOT_TEXT) {
        return -1;
      }
      if (out != null) {
        System.arraycopy(character, 0, out, (int) length, character.length);
      }
      length += character.length;
    }
    return length;
  }

  /** Of the encodings that a database can have and UTF-8 clients can use, only EUC's are wide. */
  private int width(byte first) {
    if (!name.startsWith("EUC_")) {
      return 1;
    }
    if (first == (byte) 0x8E && name.equals("EUC_TW")) {
      return 4;
    }
    return first == (byte) 0x8F && !name.equals("EUC_CN") ? 3 : 2;
  }

  private byte[] ask(int code) {
    return convert(HexFormat.of().parseHex(Integer.toHexString(code)), name, "UTF8");
  }

  /** The session that has met the character is in the middle of a row, so this has its own. */
  private synchronized byte[] convert(byte[] character, String from, String to) {
    if (session == null) {
      session = connect.get();
    }
    try {
      return session
          .query("SELECT convert(?, ?::name, ?::name)", row -> row.getBytes(1), character, from, to)
          .get(0);
    } catch (ReplicationException e) {
      if (NO_EQUIVALENT.contains(SqlFaults.state(e))) {
        return Row.NOT_TEXT;
      }
      throw e;
    }
  }
}
