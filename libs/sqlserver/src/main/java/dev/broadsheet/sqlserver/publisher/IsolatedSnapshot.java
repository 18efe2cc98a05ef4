package dev.broadsheet.sqlserver.publisher;

import static java.util.stream.Collectors.toMap;

import dev.broadsheet.engine.publisher.Snapshot;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.table.Span;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.sqlserver.capture.Articles;
import dev.broadsheet.sqlserver.capture.Checksums;
import dev.broadsheet.sqlserver.capture.Method;
import dev.broadsheet.sqlserver.capture.Registry;
import dev.broadsheet.sqlserver.capture.UnseenWrites;
import dev.broadsheet.sqlserver.catalog.Relation;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.catalog.TableDefinitions;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sessions;
import dev.broadsheet.sqlserver.session.Sql;
import dev.broadsheet.sqlserver.type.ValueReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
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
  private final Map<TableName, Consumer<Session>> checks;

  private IsolatedSnapshot(
      Checkpoint checkpoint,
      List<TableDefinition> definitions,
      List<Shape> held,
      List<Session> readers,
      Map<TableName, Consumer<Session>> checks) {
    this.checks = checks;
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
      throw Reason.TableRewritten.fault(
              "A table was altered while the snapshot began.", "It will be tried again.")
          .exception();
    }
    return new IsolatedSnapshot(
        registry.checkpoint(position),
        definitions,
        held,
        readers,
        method
            .unseenWrites()
            .map(unseen -> checks(sessions, registry.checksums().publication(), unseen, articles))
            .orElse(Map.of()));
  }

  /** For each table that needs it, what compares it with its checksum in a reader's snapshot. */
  private static Map<TableName, Consumer<Session>> checks(
      Sessions sessions, UUID publication, UnseenWrites unseen, List<Articles.Article> articles) {
    Map<TableName, Consumer<Session>> checks = new HashMap<>();
    for (Articles.Article article : articles) {
      if (unseen.subject(article.shape()).isPresent() && unseen.canCancelOut(article.shape())) {
        checks.put(
            article.shape().name(),
            reader -> {
              if (new Checksums(reader, publication).differs(unseen, article)) {
                try (Session writer = sessions.open()) {
                  new Checksums(writer, publication).invalidate(article.shape().id());
                }
              }
            });
      }
    }
    return checks;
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
    return ranges(part, Span.ALL);
  }

  @Override
  public String order(Table part) {
    return Optional.ofNullable(held.get(part.name()))
        .map(it -> new KeyRanges(it).order())
        .orElse("");
  }

  @Override
  public OptionalLong estimate(Table part) {
    Shape table = held.get(part.name());
    return table == null
        ? OptionalLong.empty()
        : OptionalLong.of(new KeyRanges(table).estimate(idle.element()));
  }

  @Override
  public List<Range> ranges(Table part, Span span) {
    Shape table = held.get(part.name());
    if (table == null) {
      return List.of();
    }
    KeyRanges keys = new KeyRanges(table);
    return Stream.concat(
            keys.split(idle.element(), span, readers.size()).stream()
                .<Range>map(
                    each ->
                        new SpanRange(
                            each,
                            rows -> withReader(it -> read(it, part, keys.range(each), rows)))),
            Stream.ofNullable(checks.get(part.name()))
                .<Range>map(check -> rows -> withReader(check)))
        .toList();
  }

  private void withReader(Consumer<Session> work) {
    Session session = idle.remove();
    work.accept(session);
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
