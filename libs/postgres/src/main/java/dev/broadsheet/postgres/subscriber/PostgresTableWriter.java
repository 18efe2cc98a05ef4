package dev.broadsheet.postgres.subscriber;

import dev.broadsheet.engine.subscriber.LiveForeignKeys;
import dev.broadsheet.engine.subscriber.RowSet;
import dev.broadsheet.engine.subscriber.TableWriter;
import dev.broadsheet.jdbc.JdbcSession;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Partition;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sql;
import dev.broadsheet.postgres.value.BinaryCopyWriter;
import dev.broadsheet.postgres.value.BinaryForm;
import dev.broadsheet.postgres.value.CopyWriter;
import dev.broadsheet.postgres.value.TextCopyWriter;
import dev.broadsheet.postgres.value.TextValues;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.Oid;

/** Writes inserts with COPY, and updates and deletes with one statement over arrays. */
final class PostgresTableWriter implements TableWriter {
  private static final Set<String> COLLISION = Set.of("23505", "23P01");

  private final Session session;
  private final Target target;
  private final Counters counters;
  private final int[] written;
  private final boolean[] binary;
  private final String copy;
  private final boolean foreign;
  private final boolean updatesMayBeRefused;
  private @Nullable Load load;

  /** Null if a column's type has none, or once a value has not fitted its own. */
  private @Nullable List<BinaryForm> forms;

  /** A COPY that has been left open. */
  private final class Load implements JdbcSession.OpenStatement {
    private CopyWriter lines;
    private final UnaryOperator<ReplicationException> late;

    Load(CopyWriter lines, UnaryOperator<ReplicationException> late) {
      this.lines = lines;
      this.late = late;
    }

    @Override
    public void end() {
      try {
        finish(lines);
      } catch (ReplicationException e) {
        throw late.apply(e);
      }
    }
  }

  PostgresTableWriter(Session session, Target target, boolean foreign) {
    this.foreign = foreign;
    this.session = session;
    this.target = target;
    this.counters = new Counters(session, target);
    this.written = target.written();
    this.binary = TextValues.binaryColumns(target.source().columns());
    List<Column> columns = Arrays.stream(written).mapToObj(target.source().columns()::get).toList();
    this.copy =
        "COPY " + Sql.name(target.relation().name()) + " (" + Sql.names(columns) + ") FROM STDIN";
    List<BinaryForm> found =
        Arrays.stream(written)
            .filter(i -> binary[i] == (target.matched().get(i).typeOid() == Oid.BYTEA))
            .boxed()
            .flatMap(i -> BinaryForm.of(target.matched().get(i).typeOid()).stream())
            .toList();
    this.forms = found.size() == written.length ? found : null;
    this.updatesMayBeRefused =
        target.hasSecondaryUniqueKey()
            || Arrays.stream(written).allMatch(target::isAlwaysIdentity)
            || Arrays.stream(written)
                .anyMatch(i -> target.isAlwaysIdentity(i) && !target.source().key().contains(i));
  }

  @Override
  public boolean seesEveryChange() {
    return target.firing().seesEveryChange();
  }

  @Override
  public LiveForeignKeys foreignKeys() {
    return target.firing().foreignKeys();
  }

  @Override
  public boolean isCurrent() {
    boolean current = target.stamp().isCurrent(session);
    if (current) {
      counters.refresh();
    }
    return current;
  }

  /** A rule would fire for an INSERT, and does not for COPY. */
  @Override
  public boolean writeInOrder(List<Change> changes) {
    for (List<Change> run : PipelinedChanges.runs(target, changes)) {
      if (run.size() < PipelinedChanges.FEWEST || target.firing().ruled()) {
        if (!TableWriter.super.writeInOrder(run)) {
          return false;
        }
      } else {
        PipelinedChanges pipelined = new PipelinedChanges(session, target, run);
        if (!explaining(pipelined::write)) {
          return false;
        }
        counters.pass(pipelined.after());
      }
    }
    return true;
  }

  /**
   * One COPY goes on from call to call, so that the server works while more rows are decoded. Not
   * where triggers fire: nothing would read their notices, and the server would stop for that.
   */
  @Override
  public void load(List<Row> rows, UnaryOperator<ReplicationException> late) {
    if (seesEveryChange()) {
      insert(rows);
      return;
    }
    Load going = load != null && session.resume(load) ? load : new Load(begin(), late);
    load = going;
    going.lines = send(going.lines, rows);
    session.leaveOpen(going);
  }

  @Override
  public void insert(List<Row> rows) {
    finish(send(begin(), rows));
  }

  private CopyWriter begin() {
    List<BinaryForm> known = forms;
    return session.call(
        () ->
            known == null
                ? new TextCopyWriter(session.copy().copyIn(copy), written, binary)
                : new BinaryCopyWriter(
                    session.copy().copyIn(copy + " (FORMAT binary)"), written, known));
  }

  /** Returns the COPY that is then open. */
  private CopyWriter send(CopyWriter lines, List<Row> rows) {
    int sent =
        session.call(
            () -> {
              int count = 0;
              while (count < rows.size() && lines.write(rows.get(count))) {
                count++;
              }
              return count;
            });
    counters.note(rows.subList(0, sent));
    if (sent == rows.size()) {
      return lines;
    }
    forms = null;
    finish(lines);
    return send(begin(), rows.subList(sent, rows.size()));
  }

  private void finish(CopyWriter lines) {
    explaining(() -> session.call(lines::finish));
    counters.advance();
  }

  @Override
  public boolean update(List<Change.Update> updates) {
    return explaining(() -> updateAll(updates));
  }

  private <T> T explaining(Supplier<T> write) {
    try {
      return write.get();
    } catch (ReplicationException e) {
      throw foreign ? LooseKeys.explain(e, target.article().name(), target.attributes()) : e;
    }
  }

  private boolean updateAll(List<Change.Update> updates) {
    List<Row> after = updates.stream().map(Change.Update::after).toList();
    SetStatement statement =
        new SetStatement(target, updates.stream().map(Change.Update::subject).toList(), after);
    BooleanSupplier inPlace =
        () ->
            statement
                .update()
                .filter(sql -> session.update(sql, statement.parameters()) == updates.size())
                .isPresent();
    if (!statement.identityMoves() && !updatesMayBeRefused) {
      if (counters.anyOutside(target.source().key())) {
        counters.pass(after);
      }
      return inPlace.getAsBoolean();
    }
    // One row swaps with no other.
    boolean done =
        (updates.size() == 1
                ? inPlace.getAsBoolean()
                : session.attempt(COLLISION::contains, inPlace))
            || session.update(statement.rewrite(), statement.parameters()) == updates.size();
    counters.pass(after);
    return done;
  }

  @Override
  public boolean delete(List<Row> rows) {
    SetStatement statement = new SetStatement(target, rows, List.of());
    return session.update(statement.delete(), statement.parameters()) == rows.size();
  }

  @Override
  public List<Row> find(Row row) {
    SetStatement statement = new SetStatement(target, List.of(row), List.of());
    return session.query(
        statement.select(), found -> TextValues.row(found, binary), statement.parameters());
  }

  @Override
  public boolean hasAny(List<Row> keys) {
    SetStatement statement = new SetStatement(target, keys, List.of());
    return session.test(statement.exists(), statement.parameters());
  }

  /** TRUNCATE would show an empty table to a reader whose snapshot is older, so this deletes. */
  @Override
  public long truncate(RowSet rows) {
    String sql =
        "DELETE FROM "
            + target.relation().ownRows()
            + " WHERE "
            + Target.condition(session, target.attributes(), rows);
    if (!target.mirrored()) {
      List<Partition> path = target.source().partitions();
      Partition partition = path.get(path.size() - 1);
      if (partition.predicate().isEmpty()) {
        throw Reason.PartitionNotFound.fault(
                "The hash partition "
                    + partition.name()
                    + " was emptied, and the subscriber's "
                    + target.source().name()
                    + " has no such partition.",
                "Partition the subscriber's table as the publisher's is.")
            .exception();
      }
      sql += " AND (" + partition.predicate() + ")";
    }
    return session.change(sql);
  }
}
