package dev.broadsheet.sqlserver.tracking;

import dev.broadsheet.engine.connection.Pause;
import dev.broadsheet.engine.publisher.ChangeStream;
import dev.broadsheet.engine.publisher.DefinitionSource;
import dev.broadsheet.jdbc.ClockProbe;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.sqlserver.capture.Articles;
import dev.broadsheet.sqlserver.capture.ChecksumWatch;
import dev.broadsheet.sqlserver.session.Session;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Polls the database's version. Tracking is synchronous, so a poll proves that it is not behind.
 */
final class TrackingStream implements ChangeStream {
  private static final String RETENTION =
      """
      SELECT retention_period * CASE retention_period_units WHEN 1 THEN 1 WHEN 2 THEN 60 ELSE 1440 END
      FROM sys.change_tracking_databases WHERE database_id = DB_ID() AND is_auto_cleanup_on = 1
      """;

  private final Session session;
  private final Checkpoint start;
  private final Articles articles;
  private final ServerTrackedTables tables;
  private final NetReader reader;
  private final ChecksumWatch watch;
  private Optional<Duration> retention = Optional.empty();
  private final ClockProbe probe = new ClockProbe();

  TrackingStream(
      Session session,
      Checkpoint start,
      Articles articles,
      ServerTrackedTables tables,
      ChecksumWatch watch) {
    this.watch = watch;
    this.session = session;
    this.start = start;
    this.articles = articles;
    this.tables = tables;
    this.reader = new NetReader(tables, start.position().number());
  }

  @Override
  public Checkpoint start() {
    return start;
  }

  @Override
  public boolean read(ChangeSink sink, Duration wait) {
    boolean got = reader.read(sink);
    if (!got) {
      Pause.of(wait);
    }
    return got;
  }

  @Override
  public void probe() {
    probe.start(Instant.now());
  }

  @Override
  public Optional<Passed> passed() {
    Optional<Passed> passed = probe.passed(reader.version(), reader.asOf());
    if (passed.isPresent()) {
      tables.witness(reader.version());
    }
    return passed;
  }

  /** Changes are purged by age, whoever has read them. */
  @Override
  public void release(Position stored) {}

  @Override
  public List<String> audit() {
    List<String> notices = articles.audit();
    // A TRUNCATE need not move the version, so reading alone might never meet it.
    reader.proveKept(tables.historiesNow());
    watch.audit();
    retention = session.first(RETENTION, row -> Duration.ofMinutes(row.getLong(1)));
    return notices;
  }

  @Override
  public DefinitionSource definitions() {
    return articles.definitions();
  }

  @Override
  public boolean hasVerified() {
    return watch.hasVerified();
  }

  @Override
  public List<Table> layouts() {
    return articles.layouts();
  }

  @Override
  public Optional<Duration> retention() {
    return retention;
  }
}
