package dev.broadsheet.apply.stream;

import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.engine.connection.Pause;
import dev.broadsheet.engine.subscriber.Bookmark;
import dev.broadsheet.engine.subscriber.LiveForeignKeys;
import dev.broadsheet.engine.subscriber.RowSet;
import dev.broadsheet.engine.subscriber.Subscriber;
import dev.broadsheet.engine.subscriber.SubscriberSchema;
import dev.broadsheet.engine.subscriber.SubscriberView;
import dev.broadsheet.engine.subscriber.TableWriter;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * A transactional subscriber with one table, for testing apply's own logic. Column 0 is the key.
 */
final class MemorySubscriber implements Subscriber, TableWriter {
  private final boolean keyed;
  private final MemorySubscriber conflicts;
  private final List<Row> clashing = new ArrayList<>();
  private List<Row> working = new ArrayList<>();
  private List<Row> committed = List.of();
  private Bookmark bookmark;
  private int statements;

  /** The type of its key, for a test that asks. */
  ColumnType keyType;

  /** How long reading its table takes. */
  Duration scan = Duration.ZERO;

  /** Null unless a test has it keep its records, whether or not they commit. */
  Map<String, String> kept;

  MemorySubscriber(boolean keyed, Bookmark bookmark) {
    this(keyed, bookmark, new MemorySubscriber(false, bookmark, null));
  }

  private MemorySubscriber(boolean keyed, Bookmark bookmark, MemorySubscriber conflicts) {
    this.conflicts = conflicts;
    this.keyed = keyed;
    this.bookmark = bookmark;
  }

  List<Row> committed() {
    return committed;
  }

  /** The committed rows of {@code broadsheet.conflict}. */
  List<Row> conflicts() {
    return conflicts.committed;
  }

  /**
   * Has a row refused, as by a unique index other than the key, and each change written as it
   * comes.
   */
  void clashWith(Row row) {
    clashing.add(row);
  }

  int statements() {
    return statements;
  }

  @Override
  public Optional<Bookmark> claim(UUID publication) {
    rollback();
    return Optional.of(bookmark);
  }

  @Override
  public void commit(Bookmark next) {
    committed = List.copyOf(working);
    conflicts.committed = List.copyOf(conflicts.working);
    bookmark = next;
  }

  @Override
  public void rollback() {
    working = new ArrayList<>(committed);
    conflicts.working = new ArrayList<>(conflicts.committed);
  }

  @Override
  public TableWriter writer(Table table) {
    return table.name().name().equals("conflict") ? conflicts : this;
  }

  @Override
  public boolean seesEveryChange() {
    return !clashing.isEmpty();
  }

  @Override
  public LiveForeignKeys foreignKeys() {
    return new LiveForeignKeys(0, Set.of(), Set.of());
  }

  @Override
  public List<Finding> check() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void insert(List<Row> rows) {
    statements++;
    for (Row row : rows) {
      if (clashing.contains(row) || (keyed && take(row) != null)) {
        throw new Fault(Fault.Severity.ROW, "DuplicateKey", "", "", "").exception();
      }
      working.add(row);
    }
  }

  @Override
  public boolean update(List<Change.Update> updates) {
    List<Row> changed = new ArrayList<>();
    for (Change.Update update : updates) {
      Row old = take(update.subject());
      if (old == null) {
        return false;
      }
      changed.add(update.after().over(old));
    }
    insert(changed);
    return true;
  }

  @Override
  public boolean delete(List<Row> rows) {
    statements++;
    return rows.stream().filter(row -> take(row) == null).toList().isEmpty();
  }

  @Override
  public List<Row> find(Row wanted) {
    return working.stream().filter(row -> Arrays.equals(row.get(0), wanted.get(0))).toList();
  }

  @Override
  public Map<String, String> records() {
    return kept == null ? Map.of() : kept;
  }

  @Override
  public void record(String name, String value) {
    if (kept != null) {
      kept.put(name, value);
    }
  }

  @Override
  public Optional<SubscriberView.Stored> stored(Table layout) {
    return Optional.of(
        new SubscriberView.Stored(
            Map.of(0, keyType),
            true,
            set ->
                rows -> {
                  Pause.of(scan);
                  working.forEach(rows);
                },
            Map.of()));
  }

  @Override
  public SubscriberView view() {
    throw new UnsupportedOperationException();
  }

  @Override
  public long truncate(RowSet rows) {
    int count = working.size();
    working.clear();
    return count;
  }

  @Override
  public boolean hasAny(List<Row> keys) {
    return keys.stream().anyMatch(key -> !find(key).isEmpty());
  }

  private Row take(Row wanted) {
    Row found =
        working.stream()
            .filter(row -> keyed ? Arrays.equals(row.get(0), wanted.get(0)) : row.equals(wanted))
            .findFirst()
            .orElse(null);
    working.remove(found);
    return found;
  }

  @Override
  public long epoch() {
    return 1;
  }

  @Override
  public void join(UUID publication, long epoch) {
    throw new UnsupportedOperationException();
  }

  @Override
  public String identity() {
    return "memory";
  }

  @Override
  public SubscriberSchema schema() {
    return new MemorySchema();
  }

  @Override
  public void remove() {
    throw new UnsupportedOperationException();
  }

  @Override
  public void close() {}
}
