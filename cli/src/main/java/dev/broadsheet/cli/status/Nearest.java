package dev.broadsheet.cli.status;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds what a wrong name was likely meant to be. */
public final class Nearest {
  private Nearest() {}

  /** A sentence, with a space before it; empty if there are no names. */
  public static String to(String wrong, Collection<String> names) {
    return names.stream()
        .min(
            Comparator.comparing((String it) -> distance(wrong, it))
                .thenComparing(Comparator.naturalOrder()))
        .map(it -> " The nearest is " + it + ".")
        .orElse("");
  }

  /** A name is often given without its namespace or schema. */
  private static int distance(String wrong, String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    return Stream.of(lower, lower.replaceFirst("^.*?[/.]", ""))
        .mapToInt(
            it ->
                LevenshteinDistance.getDefaultInstance().apply(wrong.toLowerCase(Locale.ROOT), it))
        .min()
        .orElseThrow();
  }
}
