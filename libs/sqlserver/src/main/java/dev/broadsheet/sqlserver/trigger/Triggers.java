package dev.broadsheet.sqlserver.trigger;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.engine.publisher.ChangeStream;
import dev.broadsheet.engine.publisher.MethodChecks;
import dev.broadsheet.engine.publisher.StreamOutdated;
import dev.broadsheet.jdbc.queue.QueueStream;
import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.sqlserver.capture.ArticleRecord;
import dev.broadsheet.sqlserver.capture.Articles;
import dev.broadsheet.sqlserver.capture.ChecksumWatch;
import dev.broadsheet.sqlserver.capture.Checksums;
import dev.broadsheet.sqlserver.capture.Method;
import dev.broadsheet.sqlserver.capture.Registry;
import dev.broadsheet.sqlserver.capture.SetupStep;
import dev.broadsheet.sqlserver.capture.UnseenWrites;
import dev.broadsheet.sqlserver.catalog.Field;
import dev.broadsheet.sqlserver.catalog.Platform;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.session.OwnSchema;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sessions;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Capture with triggers, which every edition has. A table whose columns or triggers change is
 * enrolled anew, and so resynchronised.
 */
public final class Triggers implements Method {
  private static final int ATTEMPTS_WITHOUT_LOCKS = 5;

  private final Sessions sessions;
  private final Session session;
  private final PublicationPlan plan;

  public Triggers(Sessions sessions, Session session, PublicationPlan plan) {
    this.sessions = sessions;
    this.session = session;
    this.plan = plan;
  }

  @Override
  public CaptureMethod name() {
    return CaptureMethod.Trigger;
  }

  @Override
  public List<Finding> check(List<Shape> tables) {
    List<Finding> findings = MethodChecks.needsDefaults(plan);
    findings.addAll(TriggerRights.needs(session));
    for (Shape table : tables) {

      if (table.relation().history()
          || table.travelling().stream().anyMatch(it -> it.type().isLegacy())) {
        findings.add(
            Finding.error(
                Reason.UnsupportedTable,
                table.name()
                    + " is a history table or has a text, ntext or image column, which a trigger cannot read.",
                "Change such a column to a (max) type, put it in excludeColumns, or use another capture method."));
      }
      if (TriggerOrder.of(session, table.id())
          .isTaken(TableTrigger.source(plan.uid(), table.id()))) {
        findings.add(
            Finding.error(
                Reason.TriggerOrder,
                "Another trigger of "
                    + table.name()
                    + " fires first, so what it does could be queued out of order.",
                "Give it the order 'None' with sp_settriggerorder, or use another capture method."));
      }
    }
    findings.add(
        new Finding(
            Finding.Level.NOTE,
            "WritesRestricted",
            "Once a table has the trigger, OUTPUT without INTO fails (334), as do OUTPUT INTO that table (331), TRUNCATE TABLE, switching rows out, DROP TABLE, sp_rename, ALTER SCHEMA TRANSFER, dropping its primary key, and altering or dropping a column. Switching rows in, or a bulk load without FIRE_TRIGGERS, has subscribers compare the whole table.",
            "docs/reference/capture.md says how to alter such a table."));
    return findings;
  }

  @Override
  public List<SetupStep> steps(List<Shape> tables) {
    boolean owner = Platform.of(session).owner();
    List<SetupStep> steps = new ArrayList<>();
    if (!OwnSchema.has(session, "queue_state")) {
      steps.add(
          new SetupStep("BEGIN TRANSACTION; " + Sealer.CREATION + " COMMIT;", owner, DATABASE));
    }
    for (Shape table : tables) {
      new TableTrigger(session, plan.uid(), table)
          .creation()
          .forEach(
              sql ->
                  steps.add(
                      new SetupStep(sql, owner, TableTrigger.source(plan.uid(), table.id()))));
    }
    return steps;
  }

  @Override
  public List<ArticleRecord> enrol(List<Shape> tables) {
    Map<Integer, String> stamps = TableTrigger.stamps(session, plan.uid(), tables);
    return tables.stream()
        .map(
            it ->
                new ArticleRecord(
                    it.id(),
                    it.name(),
                    TableTrigger.source(plan.uid(), it.id()),
                    requireNonNull(stamps.get(it.id())),
                    Position.START,
                    0))
        .toList();
  }

  @Override
  public Position begin(List<ArticleRecord> tables) {
    return sealing(
        sealer -> {
          sealer.register();
          return Position.of(sealer.seal());
        });
  }

  @Override
  public boolean records(ArticleRecord enrolment, Shape table) {
    // A table that has gained a key can have its guard now.
    return (!TableTrigger.canBeGuarded(table)
            || OwnSchema.has(session, enrolment.source() + "_key"))
        && List.of(enrolment.stamp(), enrolment.stamp() + TableTrigger.FORM).contains(stamp(table));
  }

  private String stamp(Shape table) {
    return requireNonNull(TableTrigger.stamps(session, plan.uid(), List.of(table)).get(table.id()));
  }

  /** No write comes between the old trigger and the new, so the table's capture period goes on. */
  private void renew(Articles.Article article) {
    if (records(article.enrolment(), article.shape())) {
      session.execute("BEGIN TRANSACTION");
      new TableTrigger(session, plan.uid(), article.shape()).renewal().forEach(session::execute);
      new Registry(session, plan.uid()).restamp(article.shape().id(), stamp(article.shape()));
      session.execute("COMMIT");
    }
  }

  @Override
  public boolean hasOldValue(Field field) {
    return true;
  }

  @Override
  public Optional<UnseenWrites> unseenWrites() {
    return Optional.of(new UnqueuedWrites(plan.uid()));
  }

  @Override
  public String forOldValues() {
    return "";
  }

  @Override
  public ChangeStream stream(Checkpoint start, Articles articles) {
    // It has no tables until its first audit.
    articles.audit();
    List<Articles.Article> outdated =
        articles.all().stream()
            .filter(it -> !it.enrolment().stamp().endsWith(TableTrigger.FORM))
            .toList();
    if (!outdated.isEmpty()) {
      outdated.forEach(this::renew);
      throw new StreamOutdated("an earlier release's triggers have been renewed");
    }
    ChecksumWatch watch =
        new ChecksumWatch(
            sessions, new Checksums(session, plan.uid()), new UnqueuedWrites(plan.uid()), articles);
    return new QueueStream(
        new ServerQueue(Sealer.open(sessions, session, plan.uid()), articles, watch),
        start,
        Clock.systemUTC());
  }

  /** A batch is sealed in a snapshot that sees the same entries as the readers'. */
  @Override
  public Optional<Position> positionOf(List<Session> readers, Runnable begin) {
    return sealing(
        sealer -> {
          for (int attempt = 0; attempt < ATTEMPTS_WITHOUT_LOCKS; attempt++) {
            long waiting = sealer.waiting(sealer.session());
            begin.run();
            if (sealer.waiting(readers.get(readers.size() - 1)) == waiting) {
              return Optional.of(Position.of(sealer.seal()));
            }
            sealer.session().commit();
            readers.forEach(Session::commit);
          }
          return Optional.empty();
        });
  }

  /** The snapshots may differ, but not in anything that touched the locked tables. */
  @Override
  public Position positionUnderLocks(Session locker, List<Session> readers, Runnable begin) {
    return sealing(
        sealer -> {
          sealer.waiting(sealer.session());
          begin.run();
          locker.commit();
          return Position.of(sealer.seal());
        });
  }

  @Override
  public String heldBytes() {
    return "SELECT 8192 * SUM(CAST(a.used_pages AS bigint)) FROM sys.tables t JOIN sys.partitions p ON p.object_id = t.object_id JOIN sys.allocation_units a ON a.container_id = p.partition_id WHERE t.schema_id = SCHEMA_ID('broadsheet') AND (t.name = 'queue' OR RIGHT(t.name, 5) = '_rows')";
  }

  @Override
  public void release(String source) {
    boolean queued = OwnSchema.has(session, "queue_state");
    if (!source.equals(DATABASE)) {
      TableTrigger.removal(session, source).forEach(session::execute);
    } else if (queued) {
      session.execute(
          "BEGIN TRANSACTION; DROP TABLE broadsheet.queue; DROP TABLE broadsheet.queue_state; DROP SEQUENCE broadsheet.queue_entry; COMMIT;");
      return;
    }
    if (queued && new Registry(session, plan.uid()).entry().isEmpty()) {
      session.perform(
          "DELETE FROM broadsheet.queue WHERE publication = ?; DELETE FROM broadsheet.queue_state WHERE publication = ?",
          plan.uid(),
          plan.uid());
    }
  }

  private <T> T sealing(Function<Sealer, T> work) {
    Sealer sealer = Sealer.open(sessions, session, plan.uid());
    T result = sealer.alone(() -> work.apply(sealer));
    sealer.session().close();
    return result;
  }
}
