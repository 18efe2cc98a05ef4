package dev.broadsheet.postgres.session;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.broadsheet.engine.connection.Endpoint;
import dev.broadsheet.jdbc.CommonFaults;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** The one policy that says, for each kind of error, whether to retry or stop and what to do. */
public final class SqlFaults {
  /** The server has no code for these, and does not translate them. */
  private static final Pattern GONE_MEANWHILE =
      Pattern.compile("cache lookup failed for|could not open relation with OID");

  private SqlFaults() {}

  /** The SQLSTATE behind a fault, or nothing if the database did not raise it. */
  public static String state(ReplicationException e) {
    return e.getCause() instanceof SQLException sql
        ? requireNonNullElse(sql.getSQLState(), "")
        : "";
  }

  /** What the server or the driver said. */
  public static String words(ReplicationException e) {
    return e.getCause() instanceof SQLException sql ? words(sql) : e.fault().cause();
  }

  static Fault of(SQLException e, Endpoint endpoint, @Nullable String blocker) {
    String state = requireNonNullElse(e.getSQLState(), "XX000");
    String said = "The " + endpoint + " said: " + words(e);
    if (state.equals("XX000") && GONE_MEANWHILE.matcher(said).find()) {
      return Reason.TableAltered.fault(
          "Something was dropped while its definition was read. " + said, "It will be read again.");
    }
    return switch (state) {
      case "3D000" ->
          Reason.DatabaseNotFound.fault(said, "Create it, or correct database in the Secret.");
      case "42501" ->
          Reason.PermissionDenied.fault(
              said,
              "Grant the Secret's user that right; docs/reference/postgresql.md lists what it needs.");
      case "55P03" -> CommonFaults.blocked(endpoint, blocker);
      case "53400" ->
          Reason.ServerLimitReached.fault(
              said,
              "Raise that limit; a publication takes one replication slot, and a second while a"
                  + " snapshot starts.");
      case "55006", "25006", "57014" -> Reason.DatabaseBusy.fault(said, "It will be tried again.");
      default -> byClass(e, state, said, endpoint);
    };
  }

  private static Fault byClass(SQLException e, String state, String said, Endpoint endpoint) {
    String withoutValues = "The " + endpoint + " raised SQLSTATE " + state + ".";
    return switch (state.substring(0, 2)) {
      case "28" ->
          Reason.AuthenticationFailed.fault(
              said,
              "Correct username and password in the Secret, and check the server's pg_hba.conf.");
      case "08", "57" -> connection(e, endpoint);
      case "40", "53", "58" ->
          Reason.DatabaseBusy.fault(
              said, "It will be tried again; if it lasts, see the server's log.");
      case "22", "23", "P0" -> CommonFaults.rowRejected(state.equals("23505"), said, withoutValues);
      default -> CommonFaults.databaseError(said + " (SQLSTATE " + state + ")", withoutValues);
    };
  }

  private static Fault connection(SQLException e, Endpoint endpoint) {
    String words = words(e);
    for (Throwable cause = e; cause != null; cause = cause.getCause()) {
      if (cause instanceof UnknownHostException) {
        words = "the host name is not known.";
      } else if (cause instanceof SSLHandshakeException
          || cause instanceof GeneralSecurityException) {
        return CommonFaults.tls(endpoint, words);
      }
    }
    // The driver gives these two no state or cause of their own.
    if (words.contains("does not support SSL") || words.contains("could not be verified")) {
      return CommonFaults.tls(endpoint, words);
    }
    if (words.contains("password")) {
      return Reason.AuthenticationFailed.fault(
          "Cannot log in to the " + endpoint + ": " + words, "Give the password in the Secret.");
    }
    return CommonFaults.unreachable(endpoint, words);
  }

  private static String words(SQLException e) {
    ServerErrorMessage server = e instanceof PSQLException p ? p.getServerErrorMessage() : null;
    if (server == null) {
      return CommonFaults.sentence(String.valueOf(e.getMessage()));
    }
    return Stream.of(server.getMessage(), server.getDetail(), server.getHint())
        .filter(Objects::nonNull)
        .map(CommonFaults::sentence)
        .collect(joining(" "));
  }
}
