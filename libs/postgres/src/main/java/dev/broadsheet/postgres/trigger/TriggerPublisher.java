package dev.broadsheet.postgres.trigger;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.jdbc.CommonFaults;
import dev.broadsheet.jdbc.queue.QueueStream;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.engine.CaptureMethod;
import dev.broadsheet.model.engine.ChangeStream;
import dev.broadsheet.model.engine.Finding;
import dev.broadsheet.model.engine.HeldLog;
import dev.broadsheet.model.engine.PublicationPlan;
import dev.broadsheet.model.engine.Publisher;
import dev.broadsheet.model.engine.Snapshot;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.postgres.catalog.ObjectNames;
import dev.broadsheet.postgres.publisher.Article;
import dev.broadsheet.postgres.publisher.ExportedSnapshot;
import dev.broadsheet.postgres.publisher.PostgresPublisher;
import dev.broadsheet.postgres.publisher.Preflight;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sessions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A publication on PostgreSQL that is captured by triggers. All it has is in one schema, named
 * after its UID.
 */
public final class TriggerPublisher implements Publisher {
  private final Sessions sessions;
  private final PublicationPlan plan;
  private @Nullable QueueSchema schema;

  public TriggerPublisher(Sessions sessions, PublicationPlan plan) {
    this.sessions = sessions;
    this.plan = plan;
  }

  @Override
  public List<Finding> check() {
    Session session = schema().session();
    List<Finding> findings = plan.needsDefaults();
    Finding.collect(
        findings,
        () -> {
          List<Article> articles = Article.resolve(session, plan);
          articles.forEach(
              article -> findings.addAll(new Watchlist(schema(), plan).obstacles(article)));
          findings.addAll(
              Preflight.forTriggers(
                  session,
                  sessions.endpoint(),
                  articles.stream().flatMap(it -> it.tree().stream()).toList(),
                  "the triggers' queue",
                  "Have it list its tables, or set spec.capture.method to Log."));
          findings.add(Preflight.size(session, articles));
        });
    return findings;
  }

  @Override
  public String script() {
    return schema().creation()
        + Article.resolve(schema().session(), plan).stream()
            .map(schema()::triggers)
            .collect(joining());
  }

  @Override
  public ChangeStream stream(@Nullable Checkpoint from) {
    QueueSchema own = schema();
    if (from == null) {
      Finding.enforce(check());
      if (!own.exists()) {
        own.session().execute("BEGIN; " + own.creation() + "COMMIT");
      }
    } else {
      prove(from);
    }
    Watchlist watchlist = new Watchlist(own, plan);
    watchlist.reconcile();
    PostgresQueue queue = new PostgresQueue(watchlist, sessions.open());
    queue.audit();
    return new QueueStream(queue, from == null ? checkpoint(own.seal()) : from);
  }

  @Override
  public Optional<HeldLog> heldLog() {
    return schema().exists()
        ? Optional.of(
            new HeldLog(schema().heldBytes(), OptionalDouble.of(Double.POSITIVE_INFINITY)))
        : Optional.empty();
  }

  @Override
  public void identify(Checkpoint checkpoint) {
    if (!schema().exists() || !schema().standing().id().equals(checkpoint.publisher())) {
      throw Reason.PublisherReplaced.fault(
              "The "
                  + sessions.endpoint()
                  + " lacks this publication's schema "
                  + schema().name()
                  + ": that was dropped, or this is another database.",
              "Point the Secret back. Otherwise: " + Remedies.START_AGAIN)
          .exception();
    }
  }

  /**
   * Only Broadsheet seals batches, and only after this. So a restored database cannot have come to
   * the same number again.
   */
  @Override
  public void prove(Checkpoint checkpoint) {
    checkpoint.requireMethod(CaptureMethod.Trigger);
    identify(checkpoint);
    Position sealed = Position.of(schema().standing().state().sealed());
    if (checkpoint.position().isAfter(sealed)) {
      throw CommonFaults.rewound(checkpoint.position(), sealed).exception();
    }
  }

  /** The readers share the snapshot in which a batch is sealed. */
  @Override
  public Snapshot snapshot(int readers, Predicate<TableName> wanted) {
    List<Session> opened = Stream.generate(sessions::open).limit(readers).toList();
    schema().beginSealing();
    ExportedSnapshot.share(schema().session().text("SELECT pg_export_snapshot()"), opened);
    Checkpoint checkpoint = checkpoint(schema().finishSealing());
    Watchlist watchlist = new Watchlist(new QueueSchema(opened.get(0), schema().name()), plan);
    Map<Long, Watchlist.Watched> watched = watchlist.watched();
    return ExportedSnapshot.of(
        checkpoint,
        opened,
        watchlist.articles(watched),
        article -> watchlist.edition(article, watched));
  }

  /**
   * The triggers go one at a time, so that no writer can deadlock with it. It may have started with
   * the log, and been edited.
   */
  @Override
  public void remove() {
    schema().dropTriggersExcept(List.of());
    new PostgresPublisher(sessions, plan).remove();
  }

  @Override
  public void close() {
    sessions.close();
  }

  private Checkpoint checkpoint(long batch) {
    return new Checkpoint(
        schema().standing().id(), CaptureMethod.Trigger.name(), Position.of(batch));
  }

  private QueueSchema schema() {
    if (schema == null) {
      schema = new QueueSchema(sessions.open(), ObjectNames.of(plan.uid()));
    }
    return schema;
  }
}
