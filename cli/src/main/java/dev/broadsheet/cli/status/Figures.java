package dev.broadsheet.cli.status;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Locale;

/** Numbers as the commands print them. One that is not known is a dash. */
public final class Figures {
  private static final int BAR = 20;

  private Figures() {}

  public static String count(JsonNode number) {
    return number.isNumber() ? count(number.asLong()) : "-";
  }

  public static String count(long number) {
    return String.format(Locale.ROOT, "%,d", number);
  }

  public static String seconds(JsonNode number) {
    return number.isNumber() ? String.format(Locale.ROOT, "%.2f s", number.asDouble()) : "-";
  }

  static String hours(JsonNode seconds) {
    return seconds.isNumber()
        ? String.format(Locale.ROOT, "%.1f h", seconds.asDouble() / 3600)
        : "-";
  }

  /** Such as {@code , about 3 min left}; empty if it is not known. */
  public static String left(JsonNode seconds) {
    long all = seconds.asLong();
    return !seconds.isNumber()
        ? ""
        : ", about "
            + (all < 120
                ? all + " s"
                : all < 7200 ? Math.round(all / 60.0) + " min" : hours(seconds))
            + " left";
  }

  public static String bar(long done, long all) {
    int full = done >= all ? BAR : (int) (BAR * Math.max(0, done) / all);
    return "[" + ("#".repeat(full) + ">" + "-".repeat(BAR)).substring(0, BAR) + "]";
  }
}
