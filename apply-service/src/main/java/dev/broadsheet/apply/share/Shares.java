package dev.broadsheet.apply.share;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.apply.conflict.ConflictLog;
import dev.broadsheet.apply.mapping.Mapping;
import dev.broadsheet.apply.share.OtherSubscriptions.Rival;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.engine.RowSet;
import dev.broadsheet.model.engine.Subscriber;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one way to a subscription's share of each table, for all that deletes or compares rows which
 * no command names. Tables go by the publisher's names.
 *
 * <p>Subscriptions take no lock from one another. Each commits its claim before its rows, or with
 * them. So a transaction that has relied on the others' claims reads them again before it commits:
 * if it has met a newcomer's rows, it then meets its claim too, and is rolled back.
 */
public final class Shares {
  private static final Duration REVIEW = Duration.ofSeconds(10);

  private final Subscriber subscriber;
  private final Claims claims;
  private final Mapping mapping;
  private final ConflictLog log;
  private final OtherSubscriptions others;
  private final Map<TableName, List<Rival>> reliedOn = new HashMap<>();
  private List<Registration> reviewed = List.of();
  private List<String> notices = List.of();
  private Instant due = Instant.MIN;

  /** What may be left in a table after its share has been emptied. */
  public enum Left {
    /** None of the subscription's rows. */
    NOTHING,
    /** Rows of its own, which only comparing can bring up to date. */
    OWN_ROWS,
    /** Rows that cannot be told from others'. */
    UNKNOWN_ROWS
  }

  public Shares(Subscriber subscriber, Claims claims, Mapping mapping, ConflictLog log) {
    this.subscriber = subscriber;
    this.claims = claims;
    this.mapping = mapping;
    this.log = log;
    this.others = new OtherSubscriptions(subscriber);
  }

  /** It holds for the open transaction. */
  public Share of(TableName table) {
    Share share = written(table);
    return claims.of(table).keptRows() ? share.keepingAll() : share;
  }

  /** Whether a table has rows where this subscription's would go. */
  public boolean hasRows(TableName table) {
    return has(table, written(table).own());
  }

  /** Empties the share of a table, for a new copy. */
  public Left clear(TableName table, Position position) {
    return empty(
        table,
        new CommandName(position, null),
        rows -> subscriber.schema().clear(mapping.of(table), rows),
        true);
  }

  /**
   * The same for a table or a partition: by a command if the name has one's number, else for a new
   * copy.
   */
  public Left truncate(Table part, CommandName name) {
    return empty(
        part.name(),
        name,
        rows -> mapping.writer(part).truncate(rows),
        part.partitions().isEmpty());
  }

  /**
   * Notes that a table's share is about to be copied, and so will have only the present filter's
   * rows.
   */
  public void copying(TableName table) {
    claims.store(claims.narrowed(table));
    reviewSoon();
  }

  /**
   * Notes what a comparison has found.
   *
   * @param leftRows whether it met rows that the publisher lacks and that may not be deleted
   */
  public void compared(TableName table, boolean mended, boolean leftRows) {
    Registration next =
        (mended ? claims.narrowed(table) : claims.of(table))
            .leaving(leftRows ? digest(table) : null);
    claims.store(next.keeping(next.keptRows() && (leftRows || claims.ignoresDeletes(table))));
    if (leftRows || !notices.isEmpty()) {
      reviewSoon();
    }
  }

  /**
   * Empty if a table has only this subscription's rows. Otherwise it tells whether another writes a
   * column.
   */
  public Optional<Predicate<String>> othersColumns(TableName table) {
    Registration own = claims.of(table);
    return rivals(table).isEmpty() && !own.wasShared() && own.claim().constants().isEmpty()
        ? Optional.empty()
        : Optional.of(others.columnsOf(mapping.of(table)));
  }

  /**
   * Throws if another subscription writes to a table, all of whose rows are about to be deleted.
   */
  public void requireAlone(TableName table) {
    List<Rival> rivals = rivals(table);
    if (!rivals.isEmpty()) {
      throw Fault.stop(
              "SharedTable",
              ShareNotices.writers(mapping.of(table), rivals)
                  + ", whose rows a reload would delete.",
              "Give one of them another table." + ShareNotices.abandoned(rivals))
          .exception();
    }
  }

  /** Throws if the open transaction has relied on claims that no longer stand. */
  public void confirm() {
    if (!reliedOn.isEmpty()
        && refresh()
        && reliedOn.entrySet().stream()
            .anyMatch(it -> !others.of(it.getKey()).equals(it.getValue()))) {
      throw Fault.retry(
              "DatabaseBusy",
              "Another subscription changed its share of a table while this one was at work on it.",
              "It will be tried again.")
          .exception();
    }
    forget();
  }

  /** To be called when a transaction ends. */
  public void forget() {
    reliedOn.clear();
  }

  /**
   * From time to time, looks at whom it shares its tables with.
   *
   * @return the tables from which rows had to be left, and whose shares can now be told apart
   */
  public List<TableName> review() {
    if (Instant.now().isBefore(due)) {
      return List.of();
    }
    List<Registration> all = claims.all();
    boolean changed = !all.isEmpty() && refresh();
    due = Instant.now().plus(REVIEW);
    if (!changed && notices.isEmpty() && all.equals(reviewed)) {
      return List.of();
    }
    List<String> lines = new ArrayList<>();
    List<TableName> separated = new ArrayList<>();
    for (Registration own : all) {
      if (own.published() && review(own, lines)) {
        separated.add(own.table());
      }
    }
    reviewed = claims.all();
    notices = lines;
    return separated;
  }

  /** A line for each table from which it may not delete, as of the last review. */
  public List<String> notices() {
    return notices;
  }

  private boolean review(Registration own, List<String> lines) {
    TableName target = own.claim().target();
    List<Rival> rivals = others.of(target);
    List<Column> columns =
        rivals.isEmpty() && own.leftUnder() == null
            ? List.of()
            : subscriber.schema().describe(target);
    if (columns.isEmpty()) {
      return false;
    }
    Share share = decide(own.table(), rivals, columns);
    boolean alone = RowSet.ALL.equals(share.own());
    if (!share.isKnown() && !rivals.isEmpty()) {
      lines.add(ShareNotices.unknown(target, rivals));
    } else if (own.leftUnder() != null && !claims.ignoresDeletes(own.table())) {
      lines.add(own.keptRows() ? ShareNotices.kept(target) : ShareNotices.left(target, alone));
      // Where the others have merely gone, their rows are not deleted unless somebody asks.
      if (!alone && !own.keptRows() && !own.leftUnder().equals(digest(own.table()))) {
        claims.store(claims.of(own.table()).leaving(digest(own.table())));
        return true;
      }
    }
    return false;
  }

  private Left empty(
      TableName table, CommandName name, ToLongFunction<RowSet> delete, boolean whole) {
    Share written = written(table);
    Registration before = claims.of(table);
    Share share = before.keptRows() ? written.keepingAll() : written;
    RowSet own = share.own();
    long deleted = own == null ? 0 : delete.applyAsLong(own);
    boolean left = has(table, share.doubtful());
    if (deleted > 0) {
      log.addEmptied(table, name, deleted);
    } else if (own == null && left && name.command() != null) {
      log.addNotEmptied(table, name, before.keptRows() ? "KeptRows" : "SharedTable");
    }
    if (left || whole) {
      compared(table, false, left);
    }
    // Under other rules for text, a row that no filter selects here may be one that the publisher's
    // did.
    return !left
        ? Left.NOTHING
        : !written.isKnown()
            ? Left.UNKNOWN_ROWS
            : before.keptRows()
                    || !before
                        .claim()
                        .comparesTextAlike(subscriber.schema().describe(mapping.of(table)))
                ? Left.OWN_ROWS
                : Left.NOTHING;
  }

  /** The share, whether or not its rows may be deleted. */
  private Share written(TableName table) {
    List<Rival> rivals = rivals(table);
    List<Column> columns = subscriber.schema().describe(mapping.of(table));
    Share share = decide(table, rivals, columns);
    return share.overlap().filter(it -> has(table, it)).isPresent()
        ? Share.unknown(claims.of(table).claim(), columns)
        : share;
  }

  private Share decide(TableName table, List<Rival> rivals, List<Column> columns) {
    Registration own = claims.of(table);
    List<Claim> theirs = rivals.stream().map(Rival::claim).toList();
    if (!theirs.stream().allMatch(own.claim()::isApartFrom)) {
      claims.store(own.shared());
    }
    return Share.of(own.claim(), own.wasShared(), theirs, columns);
  }

  private List<Rival> rivals(TableName table) {
    if (reliedOn.isEmpty()) {
      refresh();
    }
    return reliedOn.computeIfAbsent(mapping.of(table), others::of);
  }

  private boolean refresh() {
    boolean changed = others.refresh();
    if (changed) {
      reviewSoon();
    }
    return changed;
  }

  private void reviewSoon() {
    reviewed = List.of();
    due = Instant.MIN;
  }

  private boolean has(TableName table, @Nullable RowSet rows) {
    return rows != null && subscriber.schema().hasRows(mapping.of(table), rows);
  }

  private String digest(TableName table) {
    List<Claim> all =
        Stream.concat(
                Stream.of(claims.of(table).claim()),
                others.of(mapping.of(table)).stream().map(Rival::claim))
            .toList();
    return UUID.nameUUIDFromBytes(
            all.stream()
                .map(it -> new TreeMap<>(it.constants()) + " " + it.filters())
                .toList()
                .toString()
                .getBytes(UTF_8))
        .toString();
  }
}
