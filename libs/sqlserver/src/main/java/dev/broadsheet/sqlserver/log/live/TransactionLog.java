package dev.broadsheet.sqlserver.log.live;

import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.engine.publisher.ChangeStream;
import dev.broadsheet.engine.publisher.MethodChecks;
import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.sqlserver.capture.ArticleRecord;
import dev.broadsheet.sqlserver.capture.Articles;
import dev.broadsheet.sqlserver.capture.Gaps;
import dev.broadsheet.sqlserver.capture.Lsn;
import dev.broadsheet.sqlserver.capture.Method;
import dev.broadsheet.sqlserver.capture.Registry;
import dev.broadsheet.sqlserver.capture.SetupStep;
import dev.broadsheet.sqlserver.catalog.Field;
import dev.broadsheet.sqlserver.catalog.Platform;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.cdc.CdcChecks;
import dev.broadsheet.sqlserver.cdc.CdcSwitch;
import dev.broadsheet.sqlserver.session.OwnSchema;
import dev.broadsheet.sqlserver.session.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Capture from the transaction log itself. The server holds the log for it, as for a Log Reader
 * Agent.
 */
public final class TransactionLog implements Method {
  private static final Finding PREVIEW =
      Finding.warning(
          "Preview",
          "Reading SQL Server's log is a preview: it has not yet been run on a real server.",
          "Validate its subscriptions on a schedule; docs/reference/capture.md has the limits.");

  private final Session session;
  private final PublicationPlan plan;
  private final Registry registry;
  private final FnDblog server;
  private final Marks marks;
  private @Nullable Boolean accelerated;

  public TransactionLog(Session session, PublicationPlan plan) {
    this.session = session;
    this.plan = plan;
    this.registry = new Registry(session, plan.uid());
    this.server = new FnDblog(session, registry);
    this.marks = new Marks(session);
  }

  @Override
  public CaptureMethod name() {
    return CaptureMethod.Log;
  }

  @Override
  public List<Finding> check(List<Shape> tables) {
    Platform platform = Platform.of(session);
    List<Finding> findings = MethodChecks.needsDefaults(plan);
    if (!platform.sysadmin() || !server.isReadable()) {
      findings.add(
          Finding.error(
              Reason.PermissionDenied,
              "Reading the log, and seeing who else does, takes a sysadmin on SQL Server 2016 SP2 or later.",
              "Make the Secret's login one, or set spec.capture.method to Cdc."));
      return findings;
    }
    server.rival().ifPresent(findings::add);
    findings.addAll(new CdcChecks(session, platform).ofMarking(tables));
    tables.forEach(table -> findings.addAll(new LogChecks(session).of(table)));
    findings.add(PREVIEW);
    return findings;
  }

  @Override
  public List<SetupStep> steps(List<Shape> tables) {
    CdcSwitch cdc = CdcSwitch.of(session);
    boolean owner = cdc.platform().owner();
    List<SetupStep> steps = new ArrayList<>(cdc.enableDatabase().stream().toList());
    Set<String> instances = marks.all().keySet();
    if (!OwnSchema.has(session, "log_reader")) {
      steps.add(new SetupStep(FnDblog.CREATION, owner, MARKER));
    }
    if (!instances.contains(MARKER)) {
      steps.add(new SetupStep(Marks.enable(Registry.MARKER, MARKER), owner, MARKER));
    }
    tables.stream()
        .filter(table -> !instances.contains(Marks.instance(table.id())))
        .forEach(
            table ->
                steps.add(
                    new SetupStep(
                        Marks.enable(table.name(), Marks.instance(table.id())),
                        owner,
                        Marks.instance(table.id()))));
    return steps;
  }

  @Override
  public List<ArticleRecord> enrol(List<Shape> tables) {
    // Whoever ran the statements, a mark that outlived its reader would hold the log for good.
    registry.own(name(), MARKER);
    tables.forEach(table -> registry.own(name(), Marks.instance(table.id())));
    Map<String, String> instances = marks.all();
    return tables.stream()
        .map(
            table ->
                new ArticleRecord(
                    table.id(),
                    table.name(),
                    Marks.instance(table.id()),
                    marks
                        .stamp(table, instances)
                        .orElseThrow(
                            () ->
                                Reason.TableRewritten.fault(
                                        table.name() + " was altered while it was being marked.",
                                        "It will be tried again.")
                                    .exception())
                        .text(),
                    Position.START,
                    0))
        .toList();
  }

  /**
   * A transaction that is open now may have written to the tables already, so the first reader
   * starts where the log does.
   */
  @Override
  public Position begin(List<ArticleRecord> tables) {
    ServerLog.Resume marker = new Search(server).run(() -> Registry.mark(session), others -> {});
    if (server.stored().isEmpty()) {
      server.start("", marker);
    }
    return marker.position().position();
  }

  @Override
  public boolean records(ArticleRecord enrolment, Shape table) {
    return !Platform.of(session).cdc()
        || marks.continuing(Stamp.parse(enrolment.stamp()), table, marks.all()).isPresent();
  }

  @Override
  public boolean hasOldValue(Field field) {
    if (accelerated == null) {
      accelerated = new LogChecks(session).acceleratesRecovery();
    }
    return !field.type().isLarge() && !accelerated;
  }

  @Override
  public String forOldValues() {
    return "Give the column a length other than max, and switch accelerated database recovery off.";
  }

  @Override
  public ChangeStream stream(Checkpoint start, Articles articles) {
    Platform platform = Platform.of(session);
    FnDblog.Stored stored =
        Optional.of(platform)
            .filter(Platform::cdc)
            .flatMap(unused -> server.stored())
            .orElseThrow(
                () ->
                    Gaps.gap(
                        "CDC has been switched off in this database, or broadsheet.log_reader emptied"));
    if (!stored.fork().equals(server.fork())) {
      throw Gaps.gap(
          "The log has forked since " + stored.resume().position() + ": the database was restored");
    }
    if (stored.resume().position().isAfter(Lsn.of(start.position()))) {
      throw Gaps.gap(
          "The log has been released up to "
              + stored.resume().position()
              + ", and Kafka holds changes only up to "
              + start.position());
    }
    Finding.enforce(server.rival().stream().toList());
    if (!stored.build().equals(platform.version())) {
      OwnSchema.alone(session, new SelfTest(session, server)::run);
      server.tested(platform.version());
    }
    return new LogStream(
        server,
        stored.resume(),
        new ServerLayouts(session, registry, articles),
        new LogStream.Bookkeeper() {
          @Override
          public void mark() {
            Registry.mark(session);
          }

          @Override
          public void witness(Lsn position) {
            registry.witness(position.position());
          }
        },
        start);
  }

  /**
   * Whatever wrote to the locked tables commits either before the marker, or after the locks go.
   */
  @Override
  public Position positionUnderLocks(Session locker, List<Session> readers, Runnable begin) {
    return new Search(server)
        .run(
            () -> {
              UUID token = Registry.mark(locker);
              begin.run();
              locker.commit();
              return token;
            },
            others -> {})
        .position()
        .position();
  }

  /** If CDC is somebody else's and stays on, so would the hold on the log. */
  @Override
  public void release(String source) {
    if (source.equals(MARKER)) {
      new SelfTest(session, server).drop();
      session.execute("DROP TABLE IF EXISTS broadsheet.log_reader");
    }
    CdcSwitch.of(session).release(source);
    if (registry.entry().isEmpty() && Platform.of(session).cdc() && server.rival().isEmpty()) {
      server.releaseAll();
    }
  }
}
