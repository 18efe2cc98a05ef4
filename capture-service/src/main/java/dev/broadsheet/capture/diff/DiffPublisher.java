package dev.broadsheet.capture.diff;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.capture.screen.RowScreens;
import dev.broadsheet.capture.snapshot.Throttle;
import dev.broadsheet.capture.topic.LogTopic;
import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.engine.filter.Filters;
import dev.broadsheet.engine.publisher.ChangeStream;
import dev.broadsheet.engine.publisher.Publisher;
import dev.broadsheet.engine.publisher.Snapshot;
import dev.broadsheet.engine.publisher.TableSource;
import dev.broadsheet.engine.publisher.WholeTables;
import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.snapshot.SnapshotMessage;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.runtime.kafka.Topics;
import dev.broadsheet.runtime.work.ByteBudget;
import dev.broadsheet.runtime.work.Run;
import java.time.Clock;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Makes a publisher of tables that can only be read. Its snapshots come from the baseline, which is
 * at an exact position.
 */
public final class DiffPublisher implements Publisher {
  private final TableSource source;
  private final Topics topics;
  private final Filters filters;
  private final PublicationEntry publication;
  private final BaselineTopic topic;
  private final ByteBudget budget;
  private final Run run;
  private final Clock clock;

  public DiffPublisher(
      TableSource source,
      Topics topics,
      Filters filters,
      PublicationEntry publication,
      ByteBudget budget,
      Run run,
      Clock clock) {
    this.clock = clock;
    this.filters = filters;
    this.source = source;
    this.topics = topics;
    this.publication = publication;
    this.topic = new BaselineTopic(topics, topics.baseline(publication).orElseThrow());
    this.budget = budget;
    this.run = run;
  }

  @Override
  public List<Finding> check() {
    return source.check();
  }

  @Override
  public ChangeStream stream(@Nullable Checkpoint from) {
    if (from == null) {
      Finding.enforce(check());
      run.initializing("Reading the publisher for the first time.");
    } else {
      prove(from);
    }
    PublicationSpec spec = publication.spec();
    Reading.Tools tools =
        new Reading.Tools(
            publication.plan(),
            filters,
            // Every reading meets a skipped row again.
            RowScreens.of(publication, once(run::warn)),
            topic,
            run.own(topic.openWriter()),
            new Throttle(spec.snapshot().maxRowsPerSecond()),
            run.own(budget.lease()),
            clock,
            spec.type() == PublicationSpec.Type.Snapshot);
    DiffStream stream =
        new DiffStream(
            source,
            tools,
            spec.runsAtTimes() ? publication::dueAfter : read -> read.plus(spec.capture().period()),
            from);
    if (from != null && spec.runsAtTimes()) {
      stream.resume(LogTopic.last(topics, publication).orElseThrow().asOf());
    }
    return stream;
  }

  /** Each reading does. */
  @Override
  public void identify(Checkpoint checkpoint) {}

  /** A difference is right whatever the database's history has been. */
  @Override
  public void prove(Checkpoint checkpoint) {
    checkpoint.requireMethod(CaptureMethod.SnapshotDiff);
  }

  @Override
  public Snapshot snapshot(int readers, Predicate<TableName> wanted) {
    Checkpoint checkpoint = LogTopic.checkpoint(topics, publication).orElseThrow();
    List<SnapshotMessage.BaselineTable> tables = topic.at(checkpoint.position()).tables();
    Map<TableName, Snapshot.Range> rows = new HashMap<>();
    tables.forEach(table -> rows.put(table.layout().name(), each -> topic.read(table, each)));
    return new WholeTables(
        checkpoint,
        tables.stream().map(SnapshotMessage.BaselineTable::definition).toList(),
        new Snapshot.Sequences(List.of(), Map.of()),
        part -> requireNonNull(rows.get(part.name())),
        () -> {});
  }

  @Override
  public void remove() {}

  @Override
  public void close() {
    source.close();
  }

  private static Consumer<String> once(Consumer<String> log) {
    Set<String> said = new HashSet<>();
    return line -> {
      if (said.add(line)) {
        log.accept(line);
      }
    };
  }
}
