package dev.broadsheet.multiwriter;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Names one write of a row. A node's stamps rise with each write of that row. */
public record WriteId(int node, long stamp) {
  /** Stands for no write, and has been seen by all. */
  public static final WriteId NONE = new WriteId(0, 0);

  /** How many characters the text has, by which triggers find a column's. */
  public static final int WIDTH = 24;

  private static final int NODE_DIGITS = 5;

  /** Those of a text, one after another. */
  public static List<WriteId> parseAll(String text) {
    return IntStream.range(0, text.length() / WIDTH)
        .mapToObj(i -> text.substring(i * WIDTH, (i + 1) * WIDTH))
        .map(
            it ->
                new WriteId(
                    Integer.parseInt(it.substring(0, NODE_DIGITS)),
                    Long.parseLong(it.substring(NODE_DIGITS))))
        .toList();
  }

  public static String text(List<WriteId> dots) {
    return dots.stream()
        .map(it -> prefix(it.node) + String.format(Locale.ROOT, "%019d", it.stamp))
        .collect(joining());
  }

  /** What the text of a node's writes starts with. Nineteen digits of a stamp follow. */
  public static String prefix(int node) {
    return String.format(Locale.ROOT, "%05d", node);
  }
}
