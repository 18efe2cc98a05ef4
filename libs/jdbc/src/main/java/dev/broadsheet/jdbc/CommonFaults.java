package dev.broadsheet.jdbc;

import dev.broadsheet.engine.connection.Endpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.TableName;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The faults that read the same on every engine. */
public final class CommonFaults {
  private static final int LONGEST_QUOTE = 600;

  private CommonFaults() {}

  public static Fault blocked(Endpoint endpoint, @Nullable String blocker) {
    return Reason.Blocked.fault(
        "A lock in the "
            + endpoint
            + " was not granted in time"
            + (blocker == null ? "." : ", because of " + blocker + "."),
        "End that transaction, or wait for it.");
  }

  public static Fault unreachable(Endpoint endpoint, String words) {
    return Reason.Unreachable.fault(
        "Cannot reach the " + endpoint + ": " + words,
        "Check that the server is up, and host and port in the Secret.");
  }

  /** The notice for a table that only a wildcard asks for, and that cannot be added. */
  public static String leftOut(TableName table, String why) {
    return table + " matches a wildcard, and is not replicated yet. " + why;
  }

  public static Fault tls(Endpoint endpoint, String words) {
    return Reason.TlsFailed.fault(
        "No trusted TLS connection to the " + endpoint + ": " + words,
        "Add the server's authority to the Secret as ca.crt, or set tls to unverified or none.");
  }

  public static Fault rowRejected(boolean duplicate, String said, String withoutValues) {
    return (duplicate ? Reason.DuplicateKey : Reason.RowRejected)
        .fault(
            said,
            withoutValues,
            "Change the row, constraint or type that is in the way; replication then goes on.");
  }

  public static Fault databaseError(String said, String withoutValues) {
    return Reason.DatabaseError.fault(
        said, withoutValues, "Fix that in the database; replication then goes on.");
  }

  public static Fault rewound(Position stored, Position reached) {
    return Reason.PublisherRewound.fault(
        "Kafka holds changes up to "
            + stored
            + ", and the publisher has that history only up to "
            + reached
            + ": it was restored, or failed over to a replica that was behind.",
        Remedies.START_AGAIN);
  }

  public static Fault fenced() {
    return Reason.Fenced.fault(
        "Another instance has taken this subscription over.",
        "Nothing was written; only the owner goes on.");
  }

  /** Two subscriptions to one publication would write each row of a keyless table twice. */
  public static Fault alreadySubscribed(UUID twin, String removal) {
    return Reason.AlreadySubscribed.fault(
        "This database already has a subscription to the publication that writes the same tables, with UID "
            + twin
            + ".",
        "Give them different articles or mappings, or point one at another database. A table that is to change hands has to leave the one before it is given to the other. If that one no longer exists, run "
            + removal);
  }

  public static Fault noSubscriberTable(TableName name) {
    return Reason.TableNotFound.fault(
        "The subscriber has no table " + name + ".",
        "Create it with the publisher's rows, or have all tables copied again with "
            + Remedies.REINITIALIZE_ALL
            + ". With --table and the publisher's name for it, only that one is.");
  }

  /** An article that matches nothing, with a hint if one of the publisher's tables nearly does. */
  public static Fault noPublisherTable(TableName name, Stream<TableName> existing) {
    String cause =
        name.name().equals(PublicationPlan.WILDCARD)
            ? "The publisher has no table in schema \"" + name.schema() + "\"."
            : "The publisher has no table " + name + ".";
    String hint =
        existing
            .filter(other -> other.toString().equalsIgnoreCase(name.toString()))
            .findFirst()
            .map(other -> " Did you mean " + other + "?")
            .orElse("");
    return Reason.TableNotFound.fault(
        cause + hint,
        "Create it, or correct spec.articles; names are case-sensitive and unquoted.");
  }

  /** What a failed change to a subscriber's column comes out as. */
  public static ReplicationException cannotAlter(
      TableName table, String sql, ReplicationException e) {
    if (e.fault().severity() == Fault.Severity.TRANSIENT) {
      return e;
    }
    String what = "A change to the publisher's " + table + " cannot be made on the subscriber";
    return Reason.CannotAlterTable.fault(
            what + ", at: " + sql + ". " + e.fault().cause(),
            what + ". " + e.fault().causeWithoutValues(),
            "Remove what is in the way, such as a view, or make that change there yourself; replication then goes on.")
        .exception(e);
  }

  /** A server's or a driver's words, of bounded length and with a full stop. */
  public static String sentence(String text) {
    String bounded =
        text.length() > LONGEST_QUOTE ? text.substring(0, LONGEST_QUOTE) + "..." : text;
    return bounded.endsWith(".") ? bounded : bounded + ".";
  }
}
