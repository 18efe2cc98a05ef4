package dev.broadsheet.engine.connection;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a database: the content of a Secret.
 *
 * @param port null for the engine's default
 * @param caCertificate PEM certificates to trust besides the JVM's own
 * @param options the values of the keys that are the engine's own
 */
public record Endpoint(
    String type,
    String host,
    @Nullable Integer port,
    String database,
    String username,
    String password,
    Tls tls,
    @Nullable String caCertificate,
    Map<String, String> options) {

  /** How the connection is protected. */
  public enum Tls {
    VERIFY,
    UNVERIFIED,
    NONE
  }

  /** Leaves the credentials out, so that no log can show them. */
  @Override
  public String toString() {
    return type + " database " + database + " on " + host + (port == null ? "" : ":" + port);
  }
}
