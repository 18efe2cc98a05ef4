package dev.broadsheet.sqlserver.trigger;

import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.sqlserver.catalog.Field;
import dev.broadsheet.sqlserver.catalog.Platform;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.session.Session;
import java.util.ArrayList;
import java.util.List;

/** What any of Broadsheet's triggers needs of its database, and whose rights it runs with. */
public final class TriggerRights {
  private TriggerRights() {}

  /** What keeps any of Broadsheet's triggers from working in a database. */
  public static List<Finding> needs(Session session) {
    List<Finding> findings = new ArrayList<>();
    Platform platform = Platform.of(session);
    if (!platform.owner()) {
      findings.add(
          Finding.error(
              Reason.PermissionDenied,
              "Only db_owner can keep the triggers in step with the tables.",
              "Run " + platform.ownership()));
    }
    if (session.test(
        "EXISTS (SELECT 1 FROM sys.configurations WHERE name = 'nested triggers' AND CAST(value_in_use AS int) = 0)")) {
      findings.add(
          Finding.error(
              Reason.NestedTriggersOff,
              "The server has nested triggers off, so what other triggers write would not be seen.",
              "Run EXEC sp_configure 'nested triggers', 1; RECONFIGURE;"));
    }
    return findings;
  }

  /**
   * What a trigger needs to read all of a table and write to the schema broadsheet, for a writer
   * who may not. Where both have one owner that is nothing. Babelfish names another owner for the
   * schema dbo.
   */
  public static String executeAs(Session session, Shape table) {
    boolean chained =
        session.test(
            "EXISTS (SELECT 1 FROM sys.tables t JOIN sys.schemas s ON s.schema_id = t.schema_id WHERE t.object_id = ? AND COALESCE(t.principal_id, CASE s.name WHEN 'dbo' THEN USER_ID('dbo') ELSE s.principal_id END) = COALESCE((SELECT principal_id FROM sys.schemas WHERE name = 'broadsheet'), USER_ID()))",
            table.id());
    return chained && table.travelling().stream().noneMatch(it -> it.is(Field.Trait.MASKED))
        ? ""
        : " WITH EXECUTE AS SELF";
  }
}
