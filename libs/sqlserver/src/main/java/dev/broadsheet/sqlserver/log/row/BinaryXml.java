package dev.broadsheet.sqlserver.log.row;

import static java.nio.charset.StandardCharsets.UTF_16LE;

import dev.broadsheet.model.change.RowLimit;
import dev.broadsheet.sqlserver.log.record.Undecodable;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/**
 * Writes stored xml as the server casts it to text. The format is MS-BINXML; only the tokens of
 * untyped documents are known here.
 */
final class BinaryXml {
  private static final int NAME = 0xF0;
  private static final int QUALIFIED_NAME = 0xEF;
  private static final int FORGET_NAMES = 0xE9;
  private static final int EXTENSION = 0xEA;
  private static final int ELEMENT = 0xF8;
  private static final int END_ELEMENT = 0xF7;
  private static final int ATTRIBUTE = 0xF6;
  private static final int END_ATTRIBUTES = 0xF5;
  private static final int INSTRUCTION = 0xF4;
  private static final int COMMENT = 0xF3;
  private static final int NVARCHAR = 0x11;

  private final ByteBuffer in;
  private final StringBuilder out = new StringBuilder();
  private final List<String> names = new ArrayList<>(List.of(""));
  private final List<Name> qualified = new ArrayList<>();
  private final Deque<Name> elements = new ArrayDeque<>();
  private boolean inTag;
  private boolean inAttribute;

  private record Name(String prefix, String local) {
    @Override
    public String toString() {
      return prefix.isEmpty() || local.isEmpty() ? prefix + local : prefix + ":" + local;
    }
  }

  private BinaryXml(ByteBuffer in) {
    this.in = in;
  }

  static String toText(ByteBuffer in) {
    if (in.hasRemaining() && (in.getChar() != 0xFFDF || in.get() > 2 || in.getChar() != 1200)) {
      throw new Undecodable("an xml value does not start as binary XML does");
    }
    BinaryXml xml = new BinaryXml(in);
    while (in.hasRemaining() && xml.out.length() <= RowLimit.bytes()) {
      xml.token(in.get() & 0xFF);
    }
    if (in.hasRemaining() || !xml.elements.isEmpty()) {
      throw new Undecodable("an xml value is too large, or ends inside an element");
    }
    return xml.out.toString();
  }

  private void token(int token) {
    switch (token) {
      case NAME -> names.add(text());
      case QUALIFIED_NAME -> {
        number();
        qualified.add(new Name(names.get(number()), names.get(number())));
      }
      case FORGET_NAMES -> {
        names.subList(1, names.size()).clear();
        qualified.clear();
      }
      case EXTENSION -> skip(number());
      case ELEMENT -> {
        Name name = qualified.get(number() - 1);
        content().append('<').append(name);
        elements.push(name);
        inTag = true;
      }
      case ATTRIBUTE -> {
        endAttribute().append(' ').append(qualified.get(number() - 1)).append("=\"");
        inAttribute = true;
      }
      case END_ATTRIBUTES -> endAttribute();
      case END_ELEMENT -> {
        if (elements.isEmpty()) {
          throw new Undecodable("an xml value ends an element that it never began");
        }
        Name name = elements.pop();
        endAttribute().append(inTag ? "/>" : "</" + name + ">");
        inTag = false;
      }
      case INSTRUCTION ->
          content()
              .append("<?")
              .append((names.get(number()) + " " + text()).stripTrailing())
              .append("?>");
      case COMMENT -> content().append("<!--").append(text()).append("-->");
      case NVARCHAR -> escape(text());
      default ->
          throw new Undecodable("an xml value has the token " + token + ", as a typed one may");
    }
  }

  /**
   * The server writes the last character of a text that is all white space as a reference, so that
   * it survives parsing.
   */
  private void escape(String text) {
    if (!inAttribute && !text.isEmpty()) {
      content();
    }
    boolean blank = !inAttribute && text.chars().allMatch(it -> " \t\n\r".indexOf(it) >= 0);
    int[] points = text.codePoints().toArray();
    for (int i = 0; i < points.length; i++) {
      int point = points[i];
      if (point == '&' || point == '<' || point == '>' || (inAttribute && point == '"')) {
        out.append(
            point == '&' ? "&amp;" : point == '<' ? "&lt;" : point == '>' ? "&gt;" : "&quot;");
      } else if (point == '\r'
          || (inAttribute && point < ' ')
          || (blank && i == points.length - 1)
          || point > 0xFFFF) {
        out.append(String.format(Locale.ROOT, point > 0xFFFF ? "&#x%08X;" : "&#x%02X;", point));
      } else {
        out.append((char) point);
      }
    }
  }

  private StringBuilder content() {
    endAttribute().append(inTag ? ">" : "");
    inTag = false;
    return out;
  }

  private StringBuilder endAttribute() {
    out.append(inAttribute ? "\"" : "");
    inAttribute = false;
    return out;
  }

  @SuppressWarnings("ByteBufferBackingArray") // It wraps a whole array.
  private String text() {
    int length = 2 * Math.min(number(), in.remaining());
    return new String(in.array(), skip(length), length, UTF_16LE);
  }

  /** Returns where the bytes start. */
  private int skip(int length) {
    int from = Objects.checkFromIndexSize(in.position(), length, in.limit());
    in.position(from + length);
    return from;
  }

  private int number() {
    int value = 0;
    for (int shift = 0; shift < 28; shift += 7) {
      byte next = in.get();
      value |= (next & 0x7F) << shift;
      if (next >= 0) {
        return value;
      }
    }
    throw new Undecodable("an xml value has a length past any limit");
  }
}
