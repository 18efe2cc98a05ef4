package dev.broadsheet.apply.compare;

import dev.broadsheet.apply.destination.Destination;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowText;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.resources.Validation;
import dev.broadsheet.runtime.compare.Sieve;
import dev.broadsheet.runtime.compare.Spill;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** What a comparison found, and for a repair the rows that it takes. */
final class Findings implements Sieve.Sink, AutoCloseable {
  private static final long CHUNK_BYTES = 4 << 20;

  private final List<Subject> subjects;
  private final boolean mends;
  private final Set<TableName> finished = new HashSet<>();
  private final Set<TableName> withRowsLeft = new HashSet<>();
  private final Set<TableName> withDoubtfulOverwritten = new HashSet<>();
  private final List<Validation.Difference> sample = new ArrayList<>();
  private final Spill extra = new Spill();
  private final Spill overwritten = new Spill();
  private final Spill different = new Spill();
  private final Spill missing = new Spill();
  private long compared;
  private long differing;

  Findings(List<Subject> subjects, boolean mends) {
    this.subjects = subjects;
    this.mends = mends;
  }

  /** The articles that the snapshot had whole at its first position. */
  Set<TableName> finished() {
    return finished;
  }

  /**
   * The tables in which a repair that nobody asked for would overwrite a row that may be another
   * subscription's.
   */
  Set<TableName> withDoubtfulOverwritten() {
    return withDoubtfulOverwritten;
  }

  /**
   * Whether a table has, or under ignoreDeletes may have, rows that the publisher lacks, and that
   * may not be deleted.
   */
  boolean leftRowsOf(TableName table) {
    return withRowsLeft.contains(table);
  }

  void finish(Subject subject, long rows) {
    finished.add(subject.name());
    if (subject.layout().edition().keepsDeleted()) {
      withRowsLeft.add(subject.name());
    }
    compared += subject.counted() ? rows : 0;
  }

  Validation addTo(Validation status, Position position) {
    return status.plus(position.text(), compared, differing, mends, sample);
  }

  @Override
  public void accept(Validation.Kind kind, Spill.Entry entry, boolean inFlight) {
    Subject subject = subjects.get(entry.subject());
    if (kind == Validation.Kind.Extra && entry.side() == Spill.Side.PROTECTED) {
      withRowsLeft.add(subject.name());
      return;
    }
    if (entry.side() == Spill.Side.PROTECTED && !subject.counted()) {
      withDoubtfulOverwritten.add(subject.name());
    }
    boolean counted = subject.counted() && !inFlight;
    boolean stored = entry.side() != Spill.Side.PUBLISHER;
    if (counted && !(stored && kind == Validation.Kind.Different)) {
      differing++;
      if (sample.size() < Validation.SAMPLE) {
        sample.add(
            new Validation.Difference(
                subject.name().toString(), kind, RowText.key(subject.layout(), entry.row())));
      }
    }

    if (mends) {
      (switch (kind) {
            case Missing -> missing;
            case Extra -> extra;
            case Different -> stored ? overwritten : different;
          })
          .add(entry);
    }
  }

  /**
   * Mends the rows in the open transaction, in the order that frees each unique value before it is
   * taken.
   */
  void mend(Destination destination, Position position) {
    record(extra, Validation.Kind.Extra, destination, position);
    record(overwritten, Validation.Kind.Different, destination, position);
    if (extra.count() + different.count() + missing.count() == 0) {
      return;
    }
    destination
        .schema()
        .unconstrained(
            subjects.stream().map(it -> it.target().name()).toList(),
            () -> {
              write(extra, (layout, rows) -> destination.writer(layout).delete(rows));
              // Making a writer creates a partition that came while the table was frozen.
              subjects.forEach(subject -> subject.parts().forEach(destination::writer));
              write(
                  different,
                  (layout, rows) ->
                      destination
                          .writer(layout)
                          .update(
                              rows.stream()
                                  .map(row -> new Change.Update(layout, null, row))
                                  .toList()));
              write(
                  missing,
                  (layout, rows) -> {
                    destination.writer(layout).insert(rows);
                    return true;
                  });
            });
  }

  private void record(
      Spill rows, Validation.Kind kind, Destination destination, Position position) {
    rows.forEach(
        entry ->
            destination
                .conflicts()
                .addRepaired(subjects.get(entry.subject()).layout(), position, kind, entry.row()));
  }

  private void write(Spill rows, BiPredicate<Table, List<Row>> statement) {
    Map<Integer, List<Row>> chunk = new TreeMap<>();
    long[] bytes = {0};
    rows.forEach(
        entry -> {
          chunk.computeIfAbsent(entry.subject(), unused -> new ArrayList<>()).add(entry.row());
          bytes[0] += entry.row().weight() + 24L * entry.row().size();
          if (bytes[0] > CHUNK_BYTES) {
            write(chunk, statement);
            bytes[0] = 0;
          }
        });
    write(chunk, statement);
  }

  private void write(Map<Integer, List<Row>> chunk, BiPredicate<Table, List<Row>> statement) {
    chunk.forEach(
        (subject, rows) -> {
          Table layout = subjects.get(subject).layout();
          String what = "The rows of " + layout.name() + " cannot be mended. ";
          String remedy =
              "Remove what is in the way, or annotate the Subscription with "
                  + Requests.REINITIALIZE
                  + "="
                  + layout.name()
                  + "@1.";
          try {
            if (!statement.test(layout, rows)) {
              throw Fault.stop(
                      "CannotMend",
                      what + "One was not found again; something else may be writing to the table.",
                      remedy)
                  .exception();
            }
          } catch (ReplicationException e) {
            throw e.fault().severity() != Fault.Severity.ROW
                ? e
                : e.fault().within("CannotMend", what, remedy).exception(e);
          }
        });
    chunk.clear();
  }

  @Override
  public void close() {
    Stream.of(extra, overwritten, different, missing).forEach(Spill::close);
  }
}
