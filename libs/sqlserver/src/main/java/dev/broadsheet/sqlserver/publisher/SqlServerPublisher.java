package dev.broadsheet.sqlserver.publisher;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.engine.publisher.ChangeStream;
import dev.broadsheet.engine.publisher.HeldLog;
import dev.broadsheet.engine.publisher.Snapshot;
import dev.broadsheet.jdbc.JdbcPublisher;
import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.plan.ArticleNames;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.sqlserver.capture.ArticleRecord;
import dev.broadsheet.sqlserver.capture.Articles;
import dev.broadsheet.sqlserver.capture.Method;
import dev.broadsheet.sqlserver.capture.Registry;
import dev.broadsheet.sqlserver.capture.SetupStep;
import dev.broadsheet.sqlserver.catalog.Platform;
import dev.broadsheet.sqlserver.catalog.Relation;
import dev.broadsheet.sqlserver.cdc.Cdc;
import dev.broadsheet.sqlserver.log.live.TransactionLog;
import dev.broadsheet.sqlserver.session.OwnSchema;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sessions;
import dev.broadsheet.sqlserver.tracking.ChangeTracking;
import dev.broadsheet.sqlserver.trigger.Triggers;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A publication on SQL Server: its rows in the registry, and a capture method. */
public final class SqlServerPublisher extends JdbcPublisher<Session> {

  /** The methods whose changes nothing but Broadsheet clears away. */
  private static final List<String> GROWING =
      List.of(CaptureMethod.Trigger.name(), CaptureMethod.Log.name());

  private final Sessions sessions;

  /** Sets up and then streams, since a server may let only the session that began to scan go on. */
  private @Nullable Method reading;

  public SqlServerPublisher(Sessions sessions, PublicationPlan plan) {
    super(plan, sessions::open, sessions::close);
    this.sessions = sessions;
  }

  @Override
  protected void inspect(List<Finding> findings) {
    findings.addAll(preflight(method()).all());
  }

  @Override
  public String script() {
    Preflight preflight = preflight(method());
    List<SetupStep> steps = preflight.steps(preflight.tables());
    return steps.isEmpty()
        ? ""
        : Stream.concat(Stream.of("SET QUOTED_IDENTIFIER ON;"), steps.stream().map(SetupStep::sql))
            .map(sql -> sql + "\nGO\n")
            .collect(joining());
  }

  @Override
  protected Checkpoint setUp() {
    // An earlier attempt may have stored it.
    Checkpoint start = enroller(reading()).start();
    requireResumable(start);
    return start;
  }

  @Override
  protected void requireResumable(Checkpoint from) {
    Finding.enforce(Platform.of(catalog()).findings(sessions.endpoint()));
    prove(from);
  }

  @Override
  protected ChangeStream open(Checkpoint start, boolean first) {
    Method method = reading();
    if (!first) {
      enroller(method).reconcile();
    }
    Articles articles = articles();
    ChangeStream stream = method.stream(start, articles);
    stream.audit();
    // What would have kept it from starting is worth knowing, but its changes can still be read.
    articles.note(
        method.check(articles.all().stream().map(Articles.Article::shape).toList()).stream()
            .filter(it -> it.level() != Finding.Level.NOTE)
            .map(Finding::message)
            .toList());
    return stream;
  }

  @Override
  public List<ArticleNames.Listed> tables() {
    return Articles.candidates(catalog(), plan, enrolled()).stream().map(Relation::listed).toList();
  }

  @Override
  public Map<TableName, String> lastSeen() {
    return enrolled().stream()
        .collect(
            toMap(ArticleRecord::name, it -> Integer.toString(it.id()), (first, second) -> second));
  }

  private List<ArticleRecord> enrolled() {
    return registry().entry().isPresent() ? registry().enrolments() : List.of();
  }

  @Override
  public Optional<HeldLog> heldLog() {
    return catalog()
        .ifAvailable(
            method().heldBytes(), row -> new HeldLog(row.getLong(1), OptionalDouble.empty()))
        .map(rows -> rows.get(0));
  }

  @Override
  public void identify(Checkpoint checkpoint) {
    entry(checkpoint);
  }

  @Override
  public void prove(Checkpoint checkpoint) {
    checkpoint.requireMethod(method().name());
    requireNotRewound(checkpoint, entry(checkpoint).witness());
  }

  private Registry.Entry entry(Checkpoint checkpoint) {
    return registry()
        .entry()
        .filter(it -> it.id().equals(checkpoint.publisher()))
        .orElseThrow(
            () ->
                Reason.PublisherReplaced.fault(
                        "The "
                            + sessions.endpoint()
                            + " has no record of this publication: it is another database, or was restored from before the publication started.",
                        "Point the Secret back. Otherwise: " + Remedies.START_AGAIN)
                    .exception());
  }

  @Override
  public Snapshot snapshot(int readers, Predicate<TableName> wanted) {
    return IsolatedSnapshot.take(
        sessions, catalog(), registry(), method(), articles().present(), readers, wanted);
  }

  @Override
  public void remove() {
    Registry registry = registry();
    OwnSchema.alone(
        catalog(),
        () -> {
          if (!registry.exists()) {
            return;
          }
          boolean mayRelease =
              plan.setup() == PublicationPlan.Setup.Automatic && Platform.of(catalog()).owner();
          if (!mayRelease
              && registry
                  .entry()
                  .map(Registry.Entry::method)
                  .filter(GROWING::contains)
                  .isPresent()) {
            throw Reason.PermissionDenied.fault(
                    "Broadsheet may not remove what records this publication's changes, which would go on filling the publisher's disk.",
                    "Give the Secret's login its rights back, and remove spec.capture.setup.")
                .exception();
          }
          registry.unregister();
          if (mayRelease) {
            methods().forEach(method -> enroller(method).releaseUnused());
            registry.dropIfUnused();
          }
        });
  }

  private Articles articles() {
    ReadChecks reads = new ReadChecks(catalog(), Platform.of(catalog()));
    Method method = method();
    return new Articles(
        catalog(),
        plan,
        method,
        registry().enrolments(),
        table -> Finding.enforce(reads.of(table)),
        table -> enroller(method).obstacle(table));
  }

  private Enroller enroller(Method method) {
    return new Enroller(sessions, catalog(), plan, method, preflight(method));
  }

  private List<Method> methods() {
    return List.of(
        new Cdc(sessions, catalog(), plan),
        new ChangeTracking(sessions, catalog(), plan),
        new Triggers(sessions, catalog(), plan),
        new TransactionLog(catalog(), plan));
  }

  /**
   * CDC is the default, and stands in where a publication that was edited to SnapshotDiff is
   * removed.
   */
  private Method method() {
    CaptureMethod name = plan.method();
    return methods().stream().filter(it -> it.name() == name).findFirst().orElse(methods().get(0));
  }

  private Method reading() {
    if (reading == null) {
      reading = method();
    }
    return reading;
  }

  private Preflight preflight(Method method) {
    return new Preflight(catalog(), sessions.endpoint(), plan, method);
  }

  private Registry registry() {
    return new Registry(catalog(), plan.uid());
  }
}
