package dev.broadsheet.runtime.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * The secret that lets a caller see keys and values.
 *
 * <p>A script may send it as a bearer token. Broadsheet's own clients never send it, since any user
 * can listen on the port while the installation is down. They sign the challenge that comes with
 * every answer. A challenge holds only for one process on one port, so whoever else receives the
 * signature can do nothing with it.
 */
public record ApiToken(String value) {
  /** The response header with the challenge. */
  public static final String CHALLENGE = "Broadsheet-Challenge";

  /** The response header that says whether keys and values are {@code shown} or {@code hidden}. */
  public static final String VALUES = "Broadsheet-Values";

  public static final String VARIABLE = "BROADSHEET_API_TOKEN";

  private static final String ALGORITHM = "HmacSHA256";

  public ApiToken {
    value = value.strip();
    if (!value.matches("[!-~]{16,1024}")) {
      throw new IllegalArgumentException(
          "an API token has 16 to 1024 ASCII characters and no spaces. Make one with: openssl rand -hex 32");
    }
  }

  /** Takes a random value that a process has drawn for itself, and the port that it listens on. */
  public static String challenge(String nonce, int port) {
    return nonce + ":" + port;
  }

  /** False for a challenge that has been passed on from a process on another port. */
  public static boolean isFrom(String challenge, int port) {
    return challenge.endsWith(":" + port);
  }

  /** The value of the header {@code Authorization} that answers a challenge. */
  public String answer(String challenge) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(value.getBytes(UTF_8), ALGORITHM));
      return "Signed " + HexFormat.of().formatHex(mac.doFinal(challenge.getBytes(UTF_8)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  public boolean accepts(String authorization, String challenge) {
    byte[] given = authorization.replaceFirst("(?i)^bearer +", "Bearer ").getBytes(UTF_8);
    return Stream.of("Bearer " + value, answer(challenge))
        .anyMatch(it -> MessageDigest.isEqual(given, it.getBytes(UTF_8)));
  }

  @Override
  public String toString() {
    return "the API token";
  }
}
