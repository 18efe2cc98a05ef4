package dev.broadsheet.jdbc.multiwriter;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.engine.subscriber.Subscriber;
import dev.broadsheet.model.change.Announcement;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowKey;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.plan.ConflictPolicy;
import dev.broadsheet.model.plan.NodePlan;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.multiwriter.Node;
import dev.broadsheet.multiwriter.VersionedRow;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** A node, as the subscriber's session sees it. */
public final class JdbcNode implements Node {
  private static final long TRUST_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final NodeSql sql;
  private final Subscriber subscriber;
  private final Keys keys;
  private final NodeState state;
  private final NodePlan plan;
  private final Map<TableName, NodeArticle> articles = new HashMap<>();
  private final IdentityHashMap<Table, Records> records = new IdentityHashMap<>();
  private final Set<NodeArticle> recorded = new HashSet<>();
  private final Map<RowKey, Row> lastHeld = new HashMap<>();
  private long described = System.nanoTime() - TRUST_NANOS;
  private long entry;

  /** Finds rows by their keys. */
  @FunctionalInterface
  public interface Keys {
    /**
     * For each row in turn, the parts' values of the side table v and the table t, with NULLs where
     * either has none.
     *
     * @param lock first locks the rows, and then their records, which it creates with the stamp 0
     *     where they are missing. That is the order in which a writer locks them
     */
    List<Row> find(
        NodeArticle table, Table layout, List<Row> rows, List<NodeSql.Part> parts, boolean lock);
  }

  public JdbcNode(NodeSql sql, Subscriber subscriber, Keys keys) {
    this.sql = sql;
    this.subscriber = subscriber;
    this.keys = keys;
    this.state = new NodeState(sql);
    this.plan = state.plan();
  }

  @Override
  public NodePlan plan() {
    return plan;
  }

  @Override
  public void begin() {
    sql.beginApplying();
    state.add(NodeState.TURN, 0);
    sql.yieldLocks();
    // Triggers number their entries upwards from 0.
    entry = ThreadLocalRandom.current().nextLong(Long.MIN_VALUE + 1, 0);
    recorded.clear();
    if (plan.role() == NodePlan.Role.HUB) {
      // Like a trigger, it is in the queue before it reads the round.
      enqueue(0);
    }
    if (System.nanoTime() - described > TRUST_NANOS) {
      describe();
    }
  }

  @Override
  public long round() {
    return sql.round();
  }

  @Override
  public void enter(long round) {
    describe();
    articles.keySet().forEach(sql::lock);
    articles
        .values()
        .forEach(
            table ->
                sql.session()
                    .update(
                        "UPDATE "
                            + sql.table(table.side())
                            + " SET round_no = ? WHERE round_no < ? AND own > 0",
                        round,
                        round));
    sql.round(round);
  }

  @Override
  public void requireOrder(ConflictPolicy policy) {
    state.requireOrder(policy);
  }

  @Override
  public int enlist() {
    state.add(NodeState.SITES, 1);
    return (int) state.get(NodeState.SITES);
  }

  @Override
  public void hear(Announcement announcement) {
    subscriber.record(state.heardName(), announcement.text());
  }

  @Override
  public Map<UUID, Announcement> heard() {
    return state.heard();
  }

  @Override
  public Optional<Table> layout(TableName table) {
    if (!articles.containsKey(table)) {
      describe();
    }
    return Optional.ofNullable(articles.get(table)).map(NodeArticle::layout);
  }

  @Override
  public boolean isCurrent(TableName table) {
    return sql.describe(article(table).id()).equals(Optional.of(article(table)));
  }

  @Override
  public List<VersionedRow> hold(Table layout, List<Row> rows, boolean lock) {
    Records table = records(layout);
    List<Row> found = keys.find(article(layout.name()), layout, rows, table.parts(), lock);
    lastHeld.clear();
    List<VersionedRow> held = new ArrayList<>();
    for (int i = 0; i < rows.size(); i++) {
      VersionedRow row = table.read(found.get(i));
      row =
          row.exists()
              ? row
              : new VersionedRow(rows.get(i).only(layout.identity()), false, row.version());
      // The database may take two spellings for one key.
      lastHeld.put(table.key(rows.get(i)), found.get(i));
      lastHeld.put(table.key(row.row()), found.get(i));
      held.add(row);
    }
    return held;
  }

  @Override
  public void record(Table layout, List<VersionedRow> rows) {
    Records table = records(layout);
    NodeArticle article = article(layout.name());
    if (!subscriber
        .writer(table.side())
        .update(
            rows.stream()
                .map(
                    it ->
                        new Change.Update(
                            table.side(),
                            null,
                            table.write(
                                it, entry, requireNonNull(lastHeld.get(table.key(it.row()))))))
                .toList())) {
      throw Reason.DatabaseBusy.fault(
              "A version of " + layout.name() + " went while it was locked.",
              "It will be tried again.")
          .exception();
    }
    if (recorded.add(article) && plan.role() == NodePlan.Role.HUB) {
      enqueue(article.id());
    }
  }

  @Override
  public void checkReferences(boolean all) {
    if (all) {
      describe();
    }
    (all ? articles.values() : recorded)
        .forEach(
            table ->
                new References(sql)
                    .check(table, all ? OptionalLong.empty() : OptionalLong.of(entry)));
  }

  @Override
  public Map<TableName, Long> clear(Runnable first) {
    describe();
    articles.keySet().forEach(sql::lock);
    first.run();
    Map<TableName, Long> deleted = new HashMap<>();
    articles.forEach(
        (name, table) -> {
          deleted.put(name, sql.session().update("DELETE FROM " + sql.rows(name)));
          sql.session().update("DELETE FROM " + sql.table(table.side()));
        });
    return deleted;
  }

  @Override
  public void renumber() {
    articles.values().forEach(table -> sql.number(table, plan, true));
  }

  private void enqueue(long article) {
    sql.session().update("INSERT INTO " + sql.table("queue") + " VALUES (?, ?, 0)", entry, article);
  }

  private void describe() {
    articles.clear();
    records.clear();
    state
        .articles()
        .forEach(id -> sql.describe(id).ifPresent(it -> articles.put(it.layout().name(), it)));
    described = System.nanoTime();
  }

  private NodeArticle article(TableName name) {
    return requireNonNull(articles.get(name), "not an article of the node");
  }

  private Records records(Table layout) {
    return records.computeIfAbsent(
        layout, unused -> new Records(sql, plan, article(layout.name()), layout));
  }
}
