package dev.broadsheet.sqlserver.session;

import static java.util.Objects.requireNonNullElse;

import com.microsoft.sqlserver.jdbc.SQLServerError;
import com.microsoft.sqlserver.jdbc.SQLServerException;
import dev.broadsheet.engine.connection.Endpoint;
import dev.broadsheet.jdbc.CommonFaults;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/** The one policy that says, for each kind of error, whether to retry or stop and what to do. */
public final class SqlFaults {
  public static final int LOCK_TIMEOUT = 1222;
  public static final int NO_SUCH_OBJECT = 208;

  /** CDC's procedures quote the error that they met in one of their own, at times twice over. */
  private static final Pattern QUOTED =
      Pattern.compile("(?s).*The error returned was (\\d{1,9}): .*");

  /** The owner has no login, its domain does not answer, or only it is of Entra ID. */
  private static final Set<Integer> NO_OWNER = Set.of(15404, 15517, 33171);

  /** The driver's own list, and a replica that is changing its role. */
  private static final Set<Integer> UNAVAILABLE =
      Set.of(
          64, 233, 596, 921, 922, 927, 942, 952, 976, 978, 983, 988, 3948, 4221, 6005, 10053, 10054,
          18401, 40020, 40143, 40166, 40197, 40540, 40613, 42108, 42109);

  /**
   * A deadlock, a snapshot overtaken by DDL, a full log or disk, a temporal table's clock, an Agent
   * that is starting, and throttling.
   */
  private static final Set<Integer> BUSY =
      Set.of(
          601, 701, 1105, 1204, 1205, 3958, 3960, 3961, 3966, 8645, 9002, 10928, 10929, 13535,
          14258, 40501, 49918, 49919, 49920);

  private static final Set<Integer> DENIED =
      Set.of(229, 230, 262, 297, 300, 916, 1088, 2760, 6102, 15151, 15247, 22902, 22904);

  /** Nulls, conversions, overflows, sizes, and what a trigger raises. */
  private static final Set<Integer> REJECTED =
      Set.of(
          220, 232, 241, 242, 245, 511, 515, 1946, 2628, 3609, 4863, 4864, 4869, 8114, 8115, 8152,
          8169, 8626, 50000);

  private SqlFaults() {}

  /** The error number behind a fault, or 0 if the server did not raise it. */
  public static int number(ReplicationException e) {
    return e.getCause() instanceof SQLException sql ? number(sql) : 0;
  }

  private static int number(SQLException e) {
    Matcher quoted = QUOTED.matcher(String.valueOf(e.getMessage()));
    return isCdcs(e) && quoted.matches() ? Integer.parseInt(quoted.group(1)) : e.getErrorCode();
  }

  private static boolean isCdcs(SQLException e) {
    return e.getErrorCode() >= 22_830 && e.getErrorCode() < 23_000;
  }

  /** Before a login has succeeded, the driver's own errors are about getting there. */
  static Fault connecting(SQLException e, Endpoint endpoint) {
    if (e.getErrorCode() != 0) {
      return of(e, endpoint, null);
    }
    String words = words(e);
    for (Throwable cause = e; cause != null; cause = cause.getCause()) {
      if (cause instanceof SSLHandshakeException || cause instanceof CertificateException) {
        return CommonFaults.tls(endpoint, words);
      }
    }
    if (words.contains("SSL") && words.contains("not configured")) {
      return CommonFaults.tls(endpoint, words);
    }
    return words.toLowerCase(Locale.ROOT).contains("authenticat")
        ? refused("Cannot log in to the " + endpoint + ": " + words)
        : CommonFaults.unreachable(endpoint, words);
  }

  static Fault of(SQLException e, Endpoint endpoint, @Nullable String blocker) {
    int number = number(e);
    // Bulk copy wraps the server's error in one of its own.
    if (number == 0 && e.getCause() instanceof SQLException cause) {
      return of(cause, endpoint, blocker);
    }
    String said = "The " + endpoint + " said: " + words(e);
    String withoutValues = "The " + endpoint + " raised error " + number + ".";
    if (UNAVAILABLE.contains(number) || isDisconnection(e)) {
      return CommonFaults.unreachable(endpoint, words(e));
    } else if (BUSY.contains(number)) {
      return Reason.DatabaseBusy.fault(
          said, "It will be tried again; if it lasts, see the server's log.");
    } else if (DENIED.contains(number)) {
      return Reason.PermissionDenied.fault(
          said,
          "Grant the Secret's login that right; docs/reference/sqlserver.md lists what it needs.");
    } else if (isCdcs(e) && number != LOCK_TIMEOUT) {
      return ofCdc(number, said, withoutValues);
    } else if (REJECTED.contains(number) || (number > 50_000 && number < 1_000_000)) {
      return CommonFaults.rowRejected(false, said, withoutValues);
    }
    return switch (number) {
      case LOCK_TIMEOUT -> CommonFaults.blocked(endpoint, blocker);
      case 2601, 2627 -> CommonFaults.rowRejected(true, said, withoutValues);
      case 547 ->
          Reason.RowRejected.fault(
              said,
              withoutValues,
              "Create that constraint again as NOT FOR REPLICATION, or change the row that is in the way; replication then goes on.");
      case 18452, 18456, 18486, 18487, 18488 -> refused(said);
      case 911, 4060, 4063 ->
          Reason.DatabaseNotFound.fault(
                  said,
                  "Unless a failover is under way, correct database in the Secret, or give its login a user there.")
              .as(Fault.Severity.TRANSIENT);
      case 3906 ->
          Reason.ReadOnly.fault(
              said,
              "Unless a failover is under way, point the Secret at the availability group's listener.");
      default -> CommonFaults.databaseError(said + " (error " + number + ")", withoutValues);
    };
  }

  private static Fault ofCdc(int number, String said, String withoutValues) {
    if (NO_OWNER.contains(number)) {
      return Reason.OrphanedOwner.fault(
          said,
          "With ALTER AUTHORIZATION ON DATABASE, give it to a login of this server, such as sa. On Azure, that and the Secret's must be both of Entra ID, or neither.");
    }
    return number == 22_871
        ? Reason.UnsupportedEdition.fault(
            said, "Scale it up, or set spec.capture.method to ChangeTracking.")
        : CommonFaults.databaseError(said + " (error " + number + ")", withoutValues);
  }

  /** The server ends the session after an error of severity 20 or more. */
  private static boolean isDisconnection(SQLException e) {
    SQLServerError server = e instanceof SQLServerException own ? own.getSQLServerError() : null;
    return server != null
        ? server.getErrorSeverity() >= 20
        : requireNonNullElse(e.getSQLState(), "").startsWith("08")
            || String.valueOf(e.getMessage()).matches("(?s).*(is|has been) closed.*")
            || (e.getCause() instanceof SQLException cause && isDisconnection(cause));
  }

  private static Fault refused(String cause) {
    return Reason.AuthenticationFailed.fault(
        cause, "Correct authentication, username and password in the Secret.");
  }

  /** The connection's id would make each attempt's fault look like a new one. */
  private static String words(SQLException e) {
    return CommonFaults.sentence(
        String.valueOf(e.getMessage()).replaceAll("\\s*ClientConnectionId:\\S+", "").strip());
  }
}
