package dev.broadsheet.cli.local;

import java.security.SecureRandom;
import java.util.HexFormat;

/** Makes the passwords and tokens that nobody has to choose. */
public final class Passwords {
  private static final SecureRandom RANDOM = new SecureRandom();

  private Passwords() {}

  /** 256 bits in hexadecimal, which needs no quoting anywhere. */
  public static String generate() {
    byte[] bytes = new byte[32];
    RANDOM.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }
}
