package dev.broadsheet.cli.local;

import dev.broadsheet.cli.process.UserError;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The heap that each service is given. */
public record Memory(long megabytes) {
  public static final Memory DEFAULT = new Memory(256);

  private static final Pattern SIZE = Pattern.compile("(?i)([1-9][0-9]{0,5}) ?([mg])(?:i?b?)");

  /** Takes the value of {@code --memory}. */
  public static Memory parse(String text) {
    Matcher size = SIZE.matcher(text);
    long megabytes =
        size.matches()
            ? Long.parseLong(size.group(1)) << (size.group(2).equalsIgnoreCase("g") ? 10 : 0)
            : 0;
    if (megabytes < DEFAULT.megabytes) {
      throw new UserError(
          "--memory takes a size such as 512m or 2g, and at least " + DEFAULT + ".");
    }
    return new Memory(megabytes);
  }

  /** As {@code -Xmx} takes it. */
  @Override
  public String toString() {
    return megabytes + "m";
  }
}
