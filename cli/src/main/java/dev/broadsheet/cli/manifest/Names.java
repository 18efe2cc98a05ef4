package dev.broadsheet.cli.manifest;

import dev.broadsheet.runtime.secret.Secret;
import java.text.Normalizer;
import java.util.Locale;

/** What the commands that write resources put in them. */
public final class Names {
  /** Stands for a value that the user has to give. */
  public static final String BLANK = Secret.BLANK;

  private static final int LONGEST_NAME = 58;

  private Names() {}

  /** A resource's name for any text, which leaves room for a short ending. */
  public static String label(String text, String otherwise) {
    String plain =
        Normalizer.normalize(text, Normalizer.Form.NFKD)
            .replaceAll("\\p{M}", "")
            .toLowerCase(Locale.ROOT)
            .replaceAll("[^a-z0-9]+", "-");
    String label =
        plain.substring(0, Math.min(plain.length(), LONGEST_NAME)).replaceAll("^-|-$", "");
    return label.isEmpty() ? otherwise : label;
  }
}
