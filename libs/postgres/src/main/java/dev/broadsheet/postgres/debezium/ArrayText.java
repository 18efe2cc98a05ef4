package dev.broadsheet.postgres.debezium;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the text of an array or an hstore, whose quoting is the same. */
final class ArrayText {
  private static final Pattern ELEMENT =
      Pattern.compile("\"((?:[^\"\\\\]++|\\\\.)*+)\"|([^,]++)", Pattern.DOTALL);
  private static final Pattern PAIR_PART =
      Pattern.compile("\"((?:[^\"\\\\]++|\\\\.)*+)\"|(NULL)", Pattern.DOTALL);

  private ArrayText() {}

  /** Connect's arrays have one dimension, and start at the first place. Throws for any other. */
  static List<@Nullable String> elements(String array) {
    if (!array.startsWith("{") || array.startsWith("{{")) {
      throw new ArithmeticException("an array of another shape");
    }
    return parts(ELEMENT, array.substring(1, array.length() - 1));
  }

  /** Keys and values in turn. */
  static List<@Nullable String> pairs(String hstore) {
    return parts(PAIR_PART, hstore);
  }

  private static List<@Nullable String> parts(Pattern form, String text) {
    List<@Nullable String> parts = new ArrayList<>();
    for (Matcher part = form.matcher(text); part.find(); ) {
      parts.add(
          part.group(1) != null
              ? part.group(1).replaceAll("(?s)\\\\(.)", "$1")
              : part.group(2).equals("NULL") ? null : part.group(2));
    }
    return parts;
  }
}
