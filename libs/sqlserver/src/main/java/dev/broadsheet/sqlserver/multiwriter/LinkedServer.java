package dev.broadsheet.sqlserver.multiwriter;

import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sql;
import java.util.ArrayList;
import java.util.List;

/** The linked server through which a site's triggers write at the publisher. */
public record LinkedServer(Session session, String name) {
  private static final Finding RESTRICTIONS =
      new Finding(
          Finding.Level.NOTE,
          "WritesRestricted",
          "With writeBack: Immediate, a write fails if it changes a key, runs under snapshot isolation (7420), or follows a savepoint (3933), as Entity Framework Core sets inside an application's transaction.",
          "If the application does any of these, use writeBack: Queued.");

  /** All that can be told before the publisher has its hub. */
  public List<Finding> findings() {
    List<Finding> findings = new ArrayList<>();
    Finding.collect(findings, this::check);
    findings.add(RESTRICTIONS);
    return findings;
  }

  /** Throws unless a call over it can be part of a transaction, as a trigger's is. */
  void check() {
    if (!session.test(
        "EXISTS (SELECT 1 FROM sys.servers WHERE name = ? AND is_rpc_out_enabled = 1 AND is_remote_proc_transaction_promotion_enabled = 1)",
        name)) {
      throw Reason.InvalidLink.fault(
              "The subscriber has no linked server "
                  + name
                  + " with rpc out and remote proc transaction promotion.",
              "Create it, as docs/reference/multi-writer.md shows, or correct spec.link.")
          .exception();
    }
    number("master", "SELECT 1");
    attempt(
        "BEGIN TRANSACTION; EXEC " + procedure("master") + " N'SELECT 1'; COMMIT",
        "cannot take part in a distributed transaction",
        "Allow MS DTC network access on both servers, which must be two instances. Or use writeBack: Queued.");
  }

  /** What a query gives in one of its databases. */
  long number(String database, String query) {
    return attempt(
        "EXEC " + procedure(database) + " " + Sql.literal(query),
        "cannot be used",
        "Correct its address, Encrypt and login mapping, as docs/reference/multi-writer.md shows.");
  }

  /** The name of the procedure that runs a statement in one of its databases. */
  String procedure(String database) {
    return Sql.name(name) + "." + Sql.name(database) + ".sys.sp_executesql";
  }

  private long attempt(String batch, String failure, String remedy) {
    try {
      return session.perform(batch);
    } catch (ReplicationException e) {
      // If it is the session itself that was lost, this throws that instead.
      session.execute("IF @@TRANCOUNT > 0 ROLLBACK");
      throw Reason.InvalidLink.fault(
              "The linked server " + name + " " + failure + ". " + e.fault().cause(), remedy)
          .exception(e);
    }
  }
}
