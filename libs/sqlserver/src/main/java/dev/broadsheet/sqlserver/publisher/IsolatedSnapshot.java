package dev.broadsheet.sqlserver.publisher;

import static java.util.stream.Collectors.toMap;

import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.engine.Snapshot;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.sqlserver.capture.Articles;
import dev.broadsheet.sqlserver.capture.Method;
import dev.broadsheet.sqlserver.capture.Registry;
import dev.broadsheet.sqlserver.catalog.Relation;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.catalog.TableDefinitions;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sessions;
import dev.broadsheet.sqlserver.session.Sql;
import dev.broadsheet.sqlserver.type.ValueReader;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Tables as several SNAPSHOT transactions see them. SQL Server cannot share one view between
 * sessions, so they all begin at a moment when the capture method knows that they agree.
 */
final class IsolatedSnapshot implements Snapshot {
  private final Checkpoint checkpoint;
  private final List<TableDefinition> definitions;
  private final Map<TableName, Shape> held;
  private final List<Session> readers;
  private final Queue<Session> idle;

  private IsolatedSnapshot(
      Checkpoint checkpoint,
      List<TableDefinition> definitions,
      List<Shape> held,
      List<Session> readers) {
    this.checkpoint = checkpoint;
    this.definitions = definitions;
    this.held = held.stream().collect(toMap(Shape::name, it -> it));
    this.readers = readers;
    this.idle = new ConcurrentLinkedQueue<>(readers);
  }

  static Snapshot take(
      Sessions sessions,
      Session catalog,
      Registry registry,
      Method method,
      List<Articles.Article> articles,
      int count,
      Predicate<TableName> wanted) {
    List<TableDefinition> definitions =
        articles.stream()
            .map(it -> TableDefinitions.of(catalog, it.shape()).withParts(List.of(it.layout())))
            .toList();
    List<Shape> held =
        articles.stream()
            .map(Articles.Article::shape)
            .filter(table -> wanted.test(table.name()))
            .toList();
    List<Session> readers = Stream.generate(sessions::open).limit(count).toList();
    readers.forEach(Session::useSnapshots);
    // It is the first read of a table that fixes a transaction's view.
    Runnable begin =
        () -> readers.forEach(reader -> reader.number("SELECT COUNT(*) FROM broadsheet.marker"));
    Position position = method.positionOf(readers, begin).orElse(null);
    if (position == null) {
      try (Session locker = sessions.open()) {
        held = TableLocks.take(locker, held, sessions.endpoint());
        position = method.positionUnderLocks(locker, readers, begin);
      }
    }
    if (!held.isEmpty()
        && !Set.copyOf(Relation.withIds(catalog, held.stream().map(Shape::id).toList()))
            .containsAll(held.stream().map(Shape::relation).toList())) {
      throw Fault.retry(
              "TableRewritten",
              "A table was altered while the snapshot began.",
              "It will be tried again.")
          .exception();
    }
    return new IsolatedSnapshot(registry.checkpoint(position), definitions, held, readers);
  }

  @Override
  public Checkpoint checkpoint() {
    return checkpoint;
  }

  @Override
  public List<TableDefinition> definitions() {
    return definitions;
  }

  @Override
  public List<Range> ranges(Table part) {
    Shape table = held.get(part.name());
    if (table == null) {
      return List.of();
    }
    return KeyRanges.of(idle.element(), table, readers.size()).stream()
        .<Range>map(range -> rows -> read(part, range, rows))
        .toList();
  }

  private void read(Table part, KeyRanges.Range range, Consumer<Row> rows) {
    Session session = idle.remove();
    read(session, part, range, rows);
    idle.add(session);
  }

  static void read(Session session, Table part, KeyRanges.Range range, Consumer<Row> rows) {
    ValueReader reader = new ValueReader(part.columns());
    try {
      session
          .cursor(
              "SELECT "
                  + reader.select("t")
                  + " FROM "
                  + Sql.name(part.name())
                  + " AS t"
                  + range.where(),
              row -> new Row(reader.read(row, 1)),
              range.parameters().toArray())
          .forEach(rows);
    } catch (OutOfMemoryError e) {
      // The driver allocates a whole value before its size can be looked at.
      throw Fault.outOfMemory("of " + part.name()).exception(e);
    }
  }

  @Override
  public void close() {
    readers.forEach(Session::close);
  }
}
