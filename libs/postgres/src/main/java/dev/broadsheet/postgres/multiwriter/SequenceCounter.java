package dev.broadsheet.postgres.multiwriter;

import dev.broadsheet.jdbc.multiwriter.Counter;
import dev.broadsheet.model.plan.NodePlan;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.postgres.catalog.Attribute;
import dev.broadsheet.postgres.session.Session;
import java.util.OptionalLong;

/** The sequence that numbers a column. */
final class SequenceCounter extends Counter {
  private final Session session;
  private final long sequence;

  SequenceCounter(PostgresNodeSql sql, TableName table, Attribute attribute) {
    super(sql, table, attribute.column());
    this.session = sql.session();
    this.sequence = attribute.sequence();
  }

  @Override
  protected State state(NodePlan.Range range) {
    return session
        .query(
            "SELECT coalesce(pg_sequence_last_value(seqrelid), seqstart - 1), seqincrement > 0, CASE WHEN NOT seqcycle THEN seqmax END FROM pg_sequence WHERE seqrelid = ?::oid",
            row ->
                new State(
                    row.getLong(1),
                    row.getBoolean(2) && column.type().kind() == TypeKind.INTEGER,
                    row.getLong(3)),
            sequence)
        .get(0);
  }

  /** Widening a serial column leaves its sequence as narrow as it was. */
  @Override
  protected void confine(NodePlan.Range range, OptionalLong after) {
    session.execute(
        "ALTER SEQUENCE "
            + session.text("SELECT ?::oid::regclass::text", sequence)
            + (column.type().precision() == Long.SIZE ? " AS bigint" : "")
            + " NO CYCLE MAXVALUE "
            + range.last()
            + (after.isPresent()
                ? " MINVALUE 1 START " + (after.getAsLong() + 1) + " RESTART"
                : ""));
  }
}
