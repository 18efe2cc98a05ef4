package dev.broadsheet.postgres.multiwriter;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.engine.filter.FilterServer;
import dev.broadsheet.jdbc.multiwriter.NodeArticle;
import dev.broadsheet.jdbc.multiwriter.NodeSetup;
import dev.broadsheet.jdbc.multiwriter.NodeSql;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.plan.ArticleNames;
import dev.broadsheet.model.plan.NodePlan;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.multiwriter.WriteId;
import dev.broadsheet.postgres.catalog.ObjectNames;
import dev.broadsheet.postgres.catalog.Relation;
import dev.broadsheet.postgres.catalog.TableDefinitions;
import dev.broadsheet.postgres.filter.PostgresFilters;
import dev.broadsheet.postgres.publisher.Article;
import dev.broadsheet.postgres.publisher.Preflight;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sessions;
import dev.broadsheet.postgres.session.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** A node's schema, and the triggers that write to it. See docs/internals/formats.md. */
public final class PostgresNodeSetup implements NodeSetup {
  /** Records a write of one key. An insert stays one until another node has answered it. */
  private static final String TOUCH =
      """
      INSERT INTO %1$s AS v VALUES (%2$s, tx, turn, now_, %3$s, '', %4$s) ON CONFLICT (%5$s) DO UPDATE
      SET entry = tx, round_no = greatest(turn, v.round_no), stamp = %6$s, own = CASE v.own WHEN 0 THEN excluded.own ELSE v.own END, edits = %7$s;
      """;

  private static final String NEXT_STAMP = "greatest(now_, v.stamp + 1)";
  private static final String EDITS =
      """
      (SELECT string_agg(CASE WHEN (was -> a.attname)::text IS DISTINCT FROM (is_ -> a.attname)::text
         THEN '%s' || lpad((%s)::text, 19, '0') ELSE rpad(substr(%s, a.attnum * %4$d - %4$d + 1, %4$d), %4$d, '0') END, '' ORDER BY a.attnum)
       FROM pg_attribute a WHERE a.attrelid = TG_RELID AND a.attnum > 0)""";

  /** A one-way subscription writes as a replica too, and its writes count as the node's own. */
  private static final String BODY =
      """
      DECLARE tx bigint; turn bigint; now_ bigint; moved boolean; was json; is_ json; o %s; n %s;
      BEGIN
        IF current_setting('session_replication_role') = 'replica' AND current_setting('%s', true) = '%s' THEN RETURN NULL; END IF;
        IF TG_OP = 'TRUNCATE' THEN
          RAISE feature_not_supported USING MESSAGE = 'other nodes write this table too, so it cannot be truncated', HINT = 'Use DELETE.';
        END IF;
        %s
        tx := pg_current_xact_id()::text::bigint;
        turn := (SELECT last_value FROM %s);
        now_ := %s;
        moved := TG_OP <> 'UPDATE' OR ROW(%s)::text <> ROW(%s)::text;
        INSERT INTO %s VALUES (tx, %d, 0) ON CONFLICT DO NOTHING;
        %s
        IF TG_OP <> 'INSERT' AND moved THEN %s END IF;
        IF TG_OP <> 'DELETE' THEN %s END IF;
        %s
        RETURN NULL;
      END""";

  private final Sessions sessions;
  private final PublicationPlan plan;
  private final Session session;
  private final PostgresNodeSql sql;
  private final String schema;

  public PostgresNodeSetup(Sessions sessions, PublicationPlan plan) {
    this.sessions = sessions;
    this.plan = plan;
    this.session = sessions.open();
    this.sql = new PostgresNodeSql(session, plan.uid());
    this.schema = ObjectNames.of(plan.uid());
  }

  @Override
  public NodeSql sql() {
    return sql;
  }

  /** A position must not be lost in a crash once it is known. */
  @Override
  public NodeSql reader() {
    Session reader = sessions.open();
    reader.execute(
        "SET default_transaction_isolation = 'repeatable read'; SET random_page_cost = 1.1; SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'");
    reader.run(connection -> connection.setAutoCommit(false));
    return new PostgresNodeSql(reader, plan.uid());
  }

  @Override
  public FilterServer filters() {
    return new PostgresFilters(session);
  }

  @Override
  public List<NodeArticle> articles() {
    return Article.resolve(session, plan).stream()
        .flatMap(it -> sql.describe(it.root().oid()).stream())
        .toList();
  }

  @Override
  public List<String> notices() {
    return plan.hasExclusions()
        ? ArticleNames.of(plan, Map.of(), Relation.listed(session)).notices()
        : List.of();
  }

  @Override
  public List<Finding> check(List<NodeArticle> tables) {
    List<Finding> findings = new ArrayList<>();
    List<Relation> relations = new ArrayList<>();
    for (NodeArticle table : tables) {
      Relation relation = Relation.find(session, table.id()).orElseThrow();
      relations.add(relation);
      if (!relation.kind().equals("r") || relation.parent() != 0 || table.key().isEmpty()) {
        findings.add(
            Finding.error(
                Reason.UnsupportedTable,
                relation.name()
                    + " cannot have several writers: that takes a table with no partitions, and a primary key that is neither deferrable nor generated.",
                "Give it such a key, or leave it out of spec.articles."));
        continue;
      }
      forwarder(table).ifPresent(it -> Finding.collect(findings, it::check));
      Article article = new Article(List.of(relation), true);
      Finding.collect(findings, () -> Preflight.checkLogged(article));
      Finding.collect(findings, () -> Preflight.checkReadable(session, article));
    }
    findings.addAll(
        Preflight.forTriggers(
            session,
            sessions.endpoint(),
            relations,
            "the row versions",
            "Have it list its tables."));
    return findings;
  }

  @Override
  public void create(String statements) {
    session.execute(
        "BEGIN; CREATE SCHEMA "
            + schema
            + "; CREATE SEQUENCE "
            + sql.table("round")
            + " MINVALUE 0; "
            + statements
            + "CREATE INDEX ON "
            + sql.table("queue")
            + " (batch); ALTER TABLE "
            + sql.table("queue")
            + " SET (vacuum_truncate = false); COMMIT");
  }

  @Override
  public void track(NodeArticle table, NodePlan node, boolean retyped) {
    String side = sql.table(table.side());
    String name = Sql.name(table.layout().name());
    String function = sql.table("written_" + table.id());
    StringBuilder ddl = new StringBuilder("BEGIN; ");
    if (retyped) {
      ddl.append(
          "LOCK TABLE ONLY "
              + name
              + " IN SHARE ROW EXCLUSIVE MODE; ALTER TABLE "
              + side
              + " RENAME TO kept; ");
    }
    if (retyped || !sql.exists(sql.own(table.side()))) {
      ddl.append(
          "CREATE TABLE "
              + side
              + " ("
              + table.sideKeyNames()
              + ") AS SELECT "
              + Sql.names(table.key())
              + " FROM "
              + name
              + " WITH NO DATA; ALTER TABLE "
              + side
              + " ADD entry bigint NOT NULL, ADD round_no bigint NOT NULL, ADD stamp bigint NOT NULL, ADD own bigint NOT NULL, ADD version text NOT NULL, ADD edits text NOT NULL, ADD PRIMARY KEY ("
              + table.sideKeyNames()
              + "), SET (vacuum_truncate = false); CREATE INDEX ON "
              + side
              + " (entry); ");
    }
    if (retyped) {
      ddl.append(
          "INSERT INTO "
              + side
              + " TABLE "
              + sql.table("kept")
              + "; DROP TABLE "
              + sql.table("kept")
              + "; ");
    }
    ddl.append(
        "CREATE OR REPLACE FUNCTION "
            + function
            + "() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET extra_float_digits = 3 SET standard_conforming_strings = on AS "
            + Sql.literal(body(table, node))
            + "; REVOKE EXECUTE ON FUNCTION "
            + function
            + " FROM PUBLIC; ");
    Map.of(
            "_written",
            "AFTER INSERT OR UPDATE OR DELETE ON " + name + " FOR EACH ROW",
            "_truncate",
            "BEFORE TRUNCATE ON " + name)
        .forEach(
            (suffix, when) ->
                ddl.append(
                    "CREATE OR REPLACE TRIGGER "
                        + schema
                        + suffix
                        + " "
                        + when
                        + " EXECUTE FUNCTION "
                        + function
                        + "(); ALTER TABLE "
                        + name
                        + " ENABLE ALWAYS TRIGGER "
                        + schema
                        + suffix
                        + "; "));
    forwarder(table).map(Forwarder::creation).ifPresent(ddl::append);
    session.execute(ddl + "COMMIT");
  }

  private Optional<Forwarder> forwarder(NodeArticle table) {
    return Optional.ofNullable(plan.node())
        .map(NodePlan::link)
        .map(link -> new Forwarder(sql, link, table, table.published(plan)));
  }

  private String body(NodeArticle table, NodePlan node) {
    return BODY.formatted(
        sql.table(table.side()) + "%ROWTYPE",
        sql.table(table.side()) + "%ROWTYPE",
        PostgresNodeSql.APPLYING,
        plan.uid(),
        KeyReading.statements(sql, table),
        sql.table("round"),
        PostgresNodeSql.CLOCK,
        key(table, "o"),
        key(table, "n"),
        sql.table("queue"),
        table.id(),
        node.byColumn()
            ? "was := CASE WHEN NOT moved THEN to_json(OLD) END; is_ := to_json(NEW);"
            : "",
        TOUCH.formatted(
            sql.table(table.side()),
            key(table, "o"),
            "1",
            "''",
            table.sideKeyNames(),
            NEXT_STAMP,
            "''"),
        TOUCH.formatted(
            sql.table(table.side()),
            key(table, "n"),
            "1 + moved::int",
            edits(node, "now_", "''"),
            table.sideKeyNames(),
            NEXT_STAMP,
            edits(node, NEXT_STAMP, "v.edits")),
        forwarder(table).map(Forwarder::statements).orElse(""));
  }

  private static String edits(NodePlan node, String stamp, String earlier) {
    return node.byColumn()
        ? EDITS.formatted(WriteId.prefix(node.id()), stamp, earlier, WriteId.WIDTH)
        : "''";
  }

  private static String key(NodeArticle table, String row) {
    return table.sideKey().stream().map(it -> row + "." + it.name()).collect(joining(", "));
  }

  @Override
  public String triggerForm(NodeArticle table) {
    return "keys by number";
  }

  @Override
  public void untrack(long id) {
    session.execute("DROP FUNCTION IF EXISTS " + sql.table("written_" + id) + " CASCADE");
    session.execute(
        "DROP TABLE IF EXISTS "
            + sql.table(NodeArticle.side(id))
            + "; DROP FOREIGN TABLE IF EXISTS "
            + Forwarder.remote(sql, id));
  }

  @Override
  public Optional<String> stamp(NodeArticle table) {
    return session.first(
        "SELECT string_agg(xmin::text, ',' ORDER BY tgname) FROM pg_trigger WHERE tgrelid = ?::oid AND starts_with(tgname, ?) AND tgenabled = 'A' HAVING count(*) = 2",
        row -> row.getString(1),
        table.id(),
        schema);
  }

  @Override
  public TableDefinition definition(NodeArticle table) {
    return TableDefinitions.of(
        session,
        Relation.find(session, table.id()).orElseThrow(),
        List.of(table.layout()),
        List.of());
  }

  /** A writer has its transaction's number before it reads the round. */
  @Override
  public BooleanSupplier fence() {
    String now = session.text("SELECT pg_current_xact_id()");
    return () -> session.test("pg_snapshot_xmin(pg_current_snapshot()) > ?::xid8", now);
  }

  /** The triggers go one table at a time, so that no writer can deadlock with it. */
  @Override
  public void drop() {
    session
        .texts("SELECT oid::regproc FROM pg_proc WHERE pronamespace = ?::regnamespace", schema)
        .forEach(it -> session.execute("DROP FUNCTION " + it + " CASCADE"));
    session.execute("DROP SCHEMA " + schema + " CASCADE");
  }
}
