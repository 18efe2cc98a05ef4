package dev.broadsheet.sqlserver.multiwriter;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.engine.filter.FilterServer;
import dev.broadsheet.jdbc.multiwriter.NodeArticle;
import dev.broadsheet.jdbc.multiwriter.NodeSetup;
import dev.broadsheet.jdbc.multiwriter.NodeSql;
import dev.broadsheet.jdbc.multiwriter.NodeState;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.filter.Selection;
import dev.broadsheet.model.plan.NodePlan;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.sqlserver.capture.Articles;
import dev.broadsheet.sqlserver.catalog.Platform;
import dev.broadsheet.sqlserver.catalog.Relation;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.catalog.TableDefinitions;
import dev.broadsheet.sqlserver.filter.SqlServerFilters;
import dev.broadsheet.sqlserver.publisher.Preflight;
import dev.broadsheet.sqlserver.publisher.ReadChecks;
import dev.broadsheet.sqlserver.session.OwnSchema;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sessions;
import dev.broadsheet.sqlserver.trigger.TriggerOrder;
import dev.broadsheet.sqlserver.trigger.TriggerRights;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node's tables, and the triggers that write to them. See docs/internals/formats.md. */
public final class ServerNodeSetup implements NodeSetup {
  private static final String LIVE =
      """
      SELECT 'foreign key', name FROM sys.foreign_keys WHERE ? IN (parent_object_id, referenced_object_id)
        AND is_disabled = 0 AND is_not_for_replication = 0 AND OBJECT_SCHEMA_NAME(parent_object_id) <> 'broadsheet'
      UNION ALL SELECT 'trigger', name FROM sys.triggers
      WHERE parent_id = ? AND is_disabled = 0 AND is_not_for_replication = 0 AND LEFT(name, 11) <> 'broadsheet_'
      """;

  private final Sessions sessions;
  private final PublicationPlan plan;
  private final Session session;
  private final ServerNodeSql sql;
  private List<Relation> relations = List.of();
  private @Nullable GainedRows gained;

  public ServerNodeSetup(Sessions sessions, PublicationPlan plan) {
    this.sessions = sessions;
    this.plan = plan;
    this.session = sessions.open();
    this.sql = new ServerNodeSql(session, plan.uid());
    session.execute("SET DEADLOCK_PRIORITY LOW");
  }

  @Override
  public NodeSql sql() {
    return sql;
  }

  @Override
  public ServerNodeSql reader() {
    Session reader = sessions.open();
    reader.useSnapshots();
    return new ServerNodeSql(reader, plan.uid());
  }

  /** The last list stands while a table that an open transaction has created blocks a new one. */
  @Override
  public FilterServer filters() {
    return new SqlServerFilters(session);
  }

  @Override
  public List<NodeArticle> articles() {
    relations =
        relations.isEmpty()
            ? Relation.all(session)
            : session.unlessLocked(() -> Relation.all(session)).orElse(relations);
    return Articles.resolve(relations, plan).stream()
        .flatMap(it -> sql.describe(it.id()).stream())
        .toList();
  }

  @Override
  public List<Finding> check(List<NodeArticle> tables) {
    Platform platform = Platform.of(session);
    List<Finding> findings = platform.findings(sessions.endpoint());
    if (!platform.snapshots()) {
      findings.add(Preflight.snapshotsOff(platform, sessions.endpoint()));
    }
    findings.addAll(TriggerRights.needs(session));
    NodePlan node = requireNonNull(plan.node());
    for (NodeArticle table : tables) {
      Shape shape = sql.shape(table.id()).orElseThrow();
      findings.addAll(new ReadChecks(session, platform).of(shape));
      if (table.key().isEmpty()
          || shape.relation().history()
          || shape.travelling().stream()
              .anyMatch(it -> !it.declaredType().isEmpty() && table.key().contains(it.column()))
          || hasLegacyColumn(shape, node)) {
        findings.add(
            Finding.error(
                Reason.UnsupportedTable,
                shape.name()
                    + " cannot have several writers: it has no key or one of an alias type, is a history table, or has a text, ntext or image column, which a trigger cannot read and WRITETEXT changes without one.",
                "Give it a primary key or a unique ROWGUIDCOL, and (max) types. Or leave it out of spec.articles."));
        continue;
      }
      findings.addAll(
          session.query(
              LIVE,
              row ->
                  Finding.error(
                      Reason.NotForReplication,
                      "The "
                          + row.getString(1)
                          + " "
                          + row.getString(2)
                          + " of "
                          + shape.name()
                          + " would act on other nodes' rows, which come as net changes.",
                      "Create it again as NOT FOR REPLICATION."),
              shape.id(),
              shape.id()));
      Optional.ofNullable(node.link())
          .ifPresent(
              link ->
                  Finding.collect(
                      findings, new Forwarder(sql, link, table, table.published(plan))::check));
    }

    return findings;
  }

  /**
   * A trigger that compares columns reads them all. Otherwise only those matter that are published.
   */
  private boolean hasLegacyColumn(Shape table, NodePlan node) {
    Selection read =
        node.byColumn() || node.link() != null ? Selection.ALL : plan.selection(table.name());
    return table.fields().stream()
        .anyMatch(it -> it.type().isLegacy() && read.publishes(it.name()));
  }

  @Override
  public void create(String statements) {
    OwnSchema.alone(
        session,
        () -> {
          OwnSchema.creation(session).forEach(session::execute);
          together(
              List.of(
                  "CREATE SEQUENCE " + sql.table("entry") + " AS bigint START WITH 1",
                  "CREATE TABLE " + sql.table("round") + " (value bigint NOT NULL)",
                  "INSERT INTO " + sql.table("round") + " VALUES (0)",
                  statements,
                  "CREATE INDEX by_batch ON " + sql.table("queue") + " (batch)"));
        });
  }

  @Override
  public void track(NodeArticle table, NodePlan node, boolean retyped) {
    together(
        new VersionTrigger(sql, plan, node, table, sql.shape(table.id()).orElseThrow())
            .creation(retyped));
  }

  @Override
  public void untrack(long id) {
    VersionTrigger.guards(sql, id).removal(session).forEach(session::execute);
    session.execute("DROP TABLE IF EXISTS " + sql.table(NodeArticle.side(id)));
    if (sql.exists(sql.own(GainedRows.TABLE))) {
      session.execute(GainedRows.removal(sql, id));
    }
  }

  @Override
  public String triggerForm(NodeArticle table) {
    return VersionTrigger.FORM
        + (TriggerOrder.of(session, (int) table.id()).matters() ? " first" : "");
  }

  @Override
  public void findUnseenWrites(List<NodeArticle> tables) {
    if (tables.isEmpty()) {
      return;
    }
    if (gained == null) {
      gained = new GainedRows(reader());
    }
    gained.audit(tables);
  }

  @Override
  public Optional<String> stamp(NodeArticle table) {
    return session.first(
        "SELECT t.object_id, t.modify_date, f.object_id FROM sys.triggers t, sys.foreign_keys f WHERE t.parent_id = ? AND t.name = ? AND t.is_disabled = 0 AND f.is_disabled = 0 AND f.parent_object_id = OBJECT_ID(?)",
        row -> row.getString(1) + " " + row.getString(2) + " " + row.getString(3),
        (int) table.id(),
        VersionTrigger.name(sql, table.id()),
        sql.table("key_" + table.id()));
  }

  @Override
  public TableDefinition definition(NodeArticle table) {
    return TableDefinitions.of(session, sql.shape(table.id()).orElseThrow());
  }

  /** Such a writer holds the lock of an earlier entry. */
  @Override
  public BooleanSupplier fence() {
    long next = session.number("SELECT NEXT VALUE FOR " + sql.table("entry"));
    return () ->
        session
            .unlessLocked(
                () ->
                    session.number(
                        "SELECT COUNT_BIG(*) FROM "
                            + sql.table("queue")
                            + " WITH (READCOMMITTEDLOCK) WHERE entry < ?",
                        next))
            .isPresent();
  }

  @Override
  public void drop() {
    String suffix = sql.own("").name();
    session
        .texts(
            "SELECT name FROM sys.tables WHERE schema_id = SCHEMA_ID('broadsheet') AND LEFT(name, 9) = 'versions_' AND RIGHT(name, 33) = ?",
            suffix)
        .forEach(side -> untrack(Long.parseLong(side.split("_", -1)[1])));
    OwnSchema.alone(
        session,
        () -> {
          together(
              Stream.concat(
                      Stream.of("queue", "watched", "round", NodeState.TABLE)
                          .map(it -> "DROP TABLE " + sql.table(it)),
                      Stream.of(
                          "DROP TABLE IF EXISTS " + sql.table(GainedRows.TABLE),
                          "DROP SEQUENCE " + sql.table("entry")))
                  .toList());
          OwnSchema.dropIfEmpty(session);
        });
  }

  /** A failure ends the session, and the transaction with it. */
  private void together(List<String> batches) {
    session.execute("BEGIN TRANSACTION");
    batches.forEach(session::execute);
    session.execute("COMMIT");
  }

  /** Drops a node's objects by hand, its triggers first. */
  public static String removalScript(UUID node) {
    return "DECLARE @drop nvarchar(max); WHILE 1 = 1 BEGIN SET @drop = (SELECT TOP (1) 'DROP ' + CASE type WHEN 'TR' THEN 'TRIGGER ' WHEN 'V' THEN 'VIEW ' WHEN 'SO' THEN 'SEQUENCE ' ELSE 'TABLE ' END + QUOTENAME(SCHEMA_NAME(schema_id)) + '.' + QUOTENAME(name) FROM sys.objects WHERE type IN ('TR', 'V', 'SO', 'U') AND RIGHT(name, 32) = '"
        + node.toString().replace("-", "")
        + "' ORDER BY CASE type WHEN 'TR' THEN 0 ELSE 1 END); IF @drop IS NULL BREAK; EXEC (@drop); END;";
  }
}
