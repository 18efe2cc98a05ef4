package dev.broadsheet.sqlserver.tracking;

import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.engine.publisher.ChangeStream;
import dev.broadsheet.engine.publisher.MethodChecks;
import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.sqlserver.capture.ArticleRecord;
import dev.broadsheet.sqlserver.capture.Articles;
import dev.broadsheet.sqlserver.capture.ChecksumWatch;
import dev.broadsheet.sqlserver.capture.Method;
import dev.broadsheet.sqlserver.capture.Registry;
import dev.broadsheet.sqlserver.capture.SetupStep;
import dev.broadsheet.sqlserver.capture.UnseenWrites;
import dev.broadsheet.sqlserver.catalog.Field;
import dev.broadsheet.sqlserver.catalog.Index;
import dev.broadsheet.sqlserver.catalog.Platform;
import dev.broadsheet.sqlserver.catalog.Relation;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sessions;
import dev.broadsheet.sqlserver.session.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Capture from Change Tracking, which every edition has. It knows keys, and not their history. */
public final class ChangeTracking implements Method {
  private static final String ENABLED =
      "EXISTS (SELECT 1 FROM sys.change_tracking_databases WHERE database_id = DB_ID())";
  private static final int ATTEMPTS_WITHOUT_LOCKS = 3;

  private final Sessions sessions;
  private final Session session;
  private final PublicationPlan plan;

  public ChangeTracking(Sessions sessions, Session session, PublicationPlan plan) {
    this.sessions = sessions;
    this.session = session;
    this.plan = plan;
  }

  @Override
  public CaptureMethod name() {
    return CaptureMethod.ChangeTracking;
  }

  @Override
  public List<Finding> check(List<Shape> tables) {
    Platform platform = Platform.of(session);
    List<Finding> findings = new ArrayList<>();
    findings.addAll(MethodChecks.needsNoScan(plan));
    for (Shape table : tables) {
      String name = Sql.name(table.name());
      if (table.key().filter(it -> it.role() == Index.Role.PRIMARY_KEY).isEmpty()) {
        findings.add(
            Finding.error(
                Reason.NoKey,
                table.name()
                    + " has no primary key of ordinary columns, which Change Tracking needs.",
                "Run ALTER TABLE "
                    + name
                    + " ADD PRIMARY KEY (...); or set spec.capture.method to Cdc."));
      }
      if (!platform.owner()
          && session.test("HAS_PERMS_BY_NAME(?, 'OBJECT', 'VIEW CHANGE TRACKING') = 0", name)) {
        findings.add(
            Finding.error(
                Reason.PermissionDenied,
                "The Secret's login may not see the changes of " + table.name() + ".",
                "Run " + platform.grant("VIEW CHANGE TRACKING ON " + name)));
      }
    }
    findings.add(
        new Finding(
            Finding.Level.NOTE,
            "WritesRestricted",
            "Once a table is tracked, SWITCH and dropping its primary key fail, and TRUNCATE TABLE, WRITETEXT or UPDATETEXT has subscribers compare the whole table.",
            "Use DELETE and UPDATE, or leave such a table out."));
    return findings;
  }

  @Override
  public List<SetupStep> steps(List<Shape> tables) {
    Platform platform = Platform.of(session);
    List<SetupStep> steps = new ArrayList<>();
    if (!session.test(ENABLED)) {
      steps.add(
          new SetupStep(
              "ALTER DATABASE "
                  + Sql.name(platform.database())
                  + " SET CHANGE_TRACKING = ON (CHANGE_RETENTION = 3 DAYS, AUTO_CLEANUP = ON);",
              platform.owner(),
              DATABASE));
    }
    Set<Integer> tracked = ServerTrackedTables.tracked(session).keySet();
    if (Relation.find(session, Registry.MARKER).filter(it -> tracked.contains(it.id())).isEmpty()) {
      steps.add(new SetupStep(alter(Registry.MARKER, "ENABLE"), platform.owner(), MARKER));
    }
    tables.stream()
        .filter(table -> !tracked.contains(table.id()))
        .forEach(
            table ->
                steps.add(
                    new SetupStep(
                        alter(table.name(), "ENABLE"),
                        platform.owner(),
                        String.valueOf(table.id()))));
    return steps;
  }

  @Override
  public List<ArticleRecord> enrol(List<Shape> tables) {
    Map<Integer, ServerTrackedTables.Tracked> tracked = ServerTrackedTables.tracked(session);
    return tables.stream()
        .map(
            it ->
                new ArticleRecord(
                    it.id(),
                    it.name(),
                    String.valueOf(it.id()),
                    Optional.ofNullable(tracked.get(it.id()))
                        .map(ServerTrackedTables.Tracked::stamp)
                        .orElse(""),
                    Position.START,
                    0))
        .toList();
  }

  /** The marker moves the version, so that tracking which begins again has another stamp. */
  @Override
  public Position begin(List<ArticleRecord> tables) {
    Registry.mark(session);
    return Position.of(ServerTrackedTables.version(session));
  }

  @Override
  public boolean hasOldValue(Field field) {
    return false;
  }

  @Override
  public Optional<UnseenWrites> unseenWrites() {
    return Optional.of(new UntrackedWrites(plan));
  }

  @Override
  public String forOldValues() {
    return "Publish the table with spec.capture.method: Cdc.";
  }

  @Override
  public ChangeStream stream(Checkpoint start, Articles articles) {
    Registry registry = new Registry(session, plan.uid());
    UntrackedWrites untracked = new UntrackedWrites(plan);
    return new TrackingStream(
        session,
        start,
        articles,
        new ServerTrackedTables(session, sessions.open(), registry, articles, untracked),
        new ChecksumWatch(sessions, registry.checksums(), untracked, articles));
  }

  @Override
  public Optional<Position> positionOf(List<Session> readers, Runnable begin) {
    for (int attempt = 0; attempt < ATTEMPTS_WITHOUT_LOCKS; attempt++) {
      begin.run();
      List<Long> versions = readers.stream().map(ServerTrackedTables::version).distinct().toList();
      if (versions.size() == 1) {
        return Optional.of(Position.of(versions.get(0)));
      }
      readers.forEach(Session::commit);
    }
    return Optional.empty();
  }

  /** The readers' versions may differ, but not in anything that touched the locked tables. */
  @Override
  public Position positionUnderLocks(Session locker, List<Session> readers, Runnable begin) {
    begin.run();
    locker.commit();
    return Position.of(ServerTrackedTables.version(readers.get(0)));
  }

  @Override
  public void release(String source) {
    Set<Integer> tracked = ServerTrackedTables.tracked(session).keySet();
    if (source.equals(DATABASE)) {
      if (tracked.isEmpty() && session.test(ENABLED)) {
        session.execute(
            "ALTER DATABASE "
                + Sql.name(Platform.of(session).database())
                + " SET CHANGE_TRACKING = OFF;");
      }
      return;
    }
    List<Relation> table =
        source.equals(MARKER)
            ? Relation.find(session, Registry.MARKER).stream().toList()
            : Relation.withIds(session, List.of(Integer.valueOf(source)));
    table.stream()
        .filter(it -> tracked.contains(it.id()))
        .forEach(it -> session.execute(alter(it.name(), "DISABLE")));
  }

  private static String alter(TableName table, String verb) {
    return "ALTER TABLE " + Sql.name(table) + " " + verb + " CHANGE_TRACKING;";
  }
}
