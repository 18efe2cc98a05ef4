package dev.broadsheet.engine.skip;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.SkippedRows;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Table;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Leaves the skipped rows out of a stream, and stops it at a change that cannot be carried.
 *
 * <p>After such a change nothing more is passed on, but the transaction is read to its end, so that
 * one fault can name all its rows that are in the way.
 *
 * <p>A subscriber may have a skipped row from before it was skipped, or may lack it. So when the
 * row goes, it is discarded rather than deleted.
 */
public final class ScreeningSink implements ChangeSink {
  private static final int MOST_NAMED = 20;

  private final RowScreen screen;
  private final ChangeSink sink;
  private final IdentityHashMap<Table, Table> marked = new IdentityHashMap<>();
  private final Map<String, RowScreen.Refusal> refused = new LinkedHashMap<>();
  private @Nullable Transaction open;

  public ScreeningSink(RowScreen screen, ChangeSink sink) {
    this.screen = screen;
    this.sink = sink;
  }

  @Override
  public void begin(Transaction transaction) {
    open = transaction;
    sink.begin(transaction);
  }

  @Override
  public void change(Change change) {
    if (!screen.skipped().concern(change.table().name())) {
      pass(change);
      return;
    }
    Table layout = marked.computeIfAbsent(change.table(), this::announce);
    Row subject = change.subject();
    boolean was = subject != null && screen.skipped().contains(layout, subject);
    boolean is =
        change instanceof Change.Update update
            ? screen.skipped().contains(layout, update.after())
            : was;
    if (subject != null && (was || is)) {
      skip(change.to(layout), subject, was, is);
    } else {
      pass(change.to(layout));
    }
  }

  @Override
  public void omitted() {
    sink.omitted();
  }

  @Override
  public void describe(Table layout) {
    if (refused.isEmpty()) {
      sink.describe(screen.skipped().mark(layout));
    }
  }

  @Override
  public void commit() {
    if (!refused.isEmpty()) {
      throw stop();
    }
    sink.commit();
  }

  /** Subscribers learn of a skip before it leaves anything out. */
  private Table announce(Table layout) {
    describe(layout);
    return screen.skipped().mark(layout);
  }

  /** Takes whether the row is a skipped one before the change, and after it. */
  private void skip(Change change, Row subject, boolean was, boolean is) {
    Table layout = change.table();
    Row after = change instanceof Change.Update update ? update.after() : subject;
    sink.omitted();
    screen
        .log()
        .accept(
            "skipped the "
                + change.operation()
                + " of "
                + SkippedRows.name(layout, was ? subject : after)
                + " at "
                + current().position());
    if (!was) {
      pass(new Change.Delete(layout, subject));
    } else if (layout.key().isEmpty()) {
      if (!is) {
        pass(new Change.Insert(layout, after.over(subject)));
      }
    } else if (!is) {
      // Its key has changed, and the change may lack values that subscribers never had.
      describe(layout.broken());
    } else if (change instanceof Change.Delete || change instanceof Change.Discard) {
      Row key = subject.only(layout.identity());
      if (key.firstUnread() < 0) {
        pass(new Change.Discard(layout, key));
      }
    }
  }

  private void pass(Change change) {
    for (Change part : fits(change) ? List.of(change) : lighter(change)) {
      if (!fits(part)) {
        refuse(part);
      } else if (refused.isEmpty()) {
        sink.change(part);
      }
    }
  }

  private boolean fits(Change change) {
    Row subject = change.subject();
    return change.weight() <= screen.limit()
        && (subject == null || subject.firstUnread() < 0)
        && !(change instanceof Change.Update update && update.after().firstUnread() >= 0);
  }

  /** The same effect in less: without old values that nobody needs, or one row at a time. */
  private static List<Change> lighter(Change change) {
    Table layout = change.table();
    boolean needsOnlyKey = !layout.key().isEmpty() && !layout.version().oldRows();
    if (change instanceof Change.Delete delete && needsOnlyKey) {
      return List.of(new Change.Delete(layout, delete.before().only(layout.identity())));
    }
    if (change instanceof Change.Update update && update.before() != null) {
      Row before = update.before();
      if (needsOnlyKey) {
        return List.of(new Change.Update(layout, before.only(layout.identity()), update.after()));
      }
      if (layout.key().isEmpty()) {
        return List.of(
            new Change.Delete(layout, before),
            new Change.Insert(layout, update.after().over(before)));
      }
    }
    return List.of(change);
  }

  private void refuse(Change change) {
    sink.omitted();
    Row subject = requireNonNull(change.subject());
    Row after = change instanceof Change.Update update ? update.after() : subject;
    boolean old =
        after.firstUnread() < 0
            && (subject.firstUnread() >= 0 || subject.weight() > after.weight());
    RowScreen.Refusal refusal =
        screen.refusal(change.table(), old ? subject : after, " at " + current().position());
    refused.putIfAbsent(refusal.name(), refusal);
    if (refused.size() == MOST_NAMED) {
      throw stop();
    }
  }

  /** Net changes are read from the table, which may be different at the next attempt. */
  private ReplicationException stop() {
    return screen.fault(List.copyOf(refused.values()), current().mergedSince() == null).exception();
  }

  private Transaction current() {
    return requireNonNull(open, "no transaction is open");
  }
}
