package dev.broadsheet.sqlserver.publisher;

import static java.util.stream.Collectors.toSet;

import dev.broadsheet.engine.connection.Endpoint;
import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.engine.filter.Filters;
import dev.broadsheet.jdbc.Wildcards;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.sqlserver.capture.Articles;
import dev.broadsheet.sqlserver.capture.Checksums;
import dev.broadsheet.sqlserver.capture.Method;
import dev.broadsheet.sqlserver.capture.Registry;
import dev.broadsheet.sqlserver.capture.SetupStep;
import dev.broadsheet.sqlserver.catalog.Platform;
import dev.broadsheet.sqlserver.catalog.Relation;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.catalog.UnreadColumns;
import dev.broadsheet.sqlserver.filter.SqlServerFilters;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Finds what keeps a database or a table from being published, and what setting it up takes. */
public final class Preflight {
  private static final String SIZES =
      """
      SELECT p.object_id, p.rows, (SELECT SUM(a.used_pages) FROM sys.allocation_units a WHERE a.container_id = p.partition_id)
      FROM sys.partitions p WHERE p.index_id <= 1
      """;

  private static final int PAGE_BYTES = 8192;

  private final Session session;
  private final Endpoint endpoint;
  private final PublicationPlan plan;
  private final Method method;
  private final Platform platform;

  private record Size(int table, long rows, long pages) {}

  Preflight(Session session, Endpoint endpoint, PublicationPlan plan, Method method) {
    this.session = session;
    this.endpoint = endpoint;
    this.plan = plan;
    this.method = method;
    this.platform = Platform.of(session);
  }

  List<Shape> tables() {
    return tables(any -> {});
  }

  private List<Shape> tables(Consumer<Finding> leftOut) {
    List<Shape> all =
        Articles.resolve(Relation.all(session), plan).stream()
            .map(it -> UnreadColumns.shape(session, it, plan))
            .toList();
    return plan.wholeSchemas().isEmpty() || unfit(all).stream().noneMatch(Finding::rulesTableOut)
        ? all
        : Wildcards.publishable(all, plan, Shape::name, it -> unfit(List.of(it)), leftOut);
  }

  private List<Finding> unfit(List<Shape> tables) {
    ReadChecks reads = new ReadChecks(session, platform);
    return Stream.concat(
            tables.stream().flatMap(it -> reads.of(it).stream()), method.check(tables).stream())
        .toList();
  }

  List<Finding> all() {
    List<Finding> findings = platform.findings(endpoint);
    if (!findings.isEmpty()) {
      return findings;
    }
    findings.addAll(database());
    List<Shape> tables = new ArrayList<>();
    Finding.collect(findings, () -> tables.addAll(tables(findings::add)));
    findings.addAll(of(tables, findings));
    Set<Integer> ids = tables.stream().map(Shape::id).collect(toSet());
    List<Size> sizes =
        session
            .query(SIZES, row -> new Size(row.getInt(1), row.getLong(2), row.getLong(3)))
            .stream()
            .filter(it -> ids.contains(it.table()))
            .toList();
    findings.add(
        Finding.snapshotSize(
            tables.size(),
            OptionalLong.of(sizes.stream().mapToLong(Size::rows).sum()),
            PAGE_BYTES * sizes.stream().mapToLong(Size::pages).sum()));
    return findings;
  }

  /** What keeps tables from being added. */
  List<Finding> of(List<Shape> tables) {
    return of(tables, List.of());
  }

  private List<Finding> of(List<Shape> tables, List<Finding> earlier) {
    List<Finding> findings = new ArrayList<>();
    ReadChecks reads = new ReadChecks(session, platform);
    for (Shape table : tables) {
      findings.addAll(reads.of(table));
      Finding.collect(
          findings,
          () ->
              Filters.check(
                  plan,
                  table.layout("", method::hasOldValue),
                  new SqlServerFilters(session),
                  method.forOldValues()));
    }
    findings.addAll(method.check(tables));
    // What a login cannot see looks as if it had yet to be created.
    if (Stream.concat(earlier.stream(), findings.stream())
        .noneMatch(it -> it.is(Reason.PermissionDenied))) {
      setup(steps(tables)).ifPresent(findings::add);
    }
    return findings;
  }

  private List<Finding> database() {
    List<Finding> findings = new ArrayList<>();
    new ReadChecks(session, platform).ofDatabase().ifPresent(findings::add);
    if (!platform.owner()
        && session.test(
            "SCHEMA_ID('broadsheet') IS NOT NULL AND HAS_PERMS_BY_NAME('broadsheet', 'SCHEMA', 'INSERT') = 0")) {
      findings.add(
          Finding.error(
              Reason.PermissionDenied,
              "The Secret's login may not write Broadsheet's own tables.",
              "Run " + grantOwnSchema()));
    }
    if (!platform.snapshots()) {
      findings.add(snapshotsOff(platform, endpoint));
    }
    return findings;
  }

  public static Finding snapshotsOff(Platform platform, Endpoint endpoint) {
    return Finding.error(
        Reason.SnapshotIsolationOff,
        "The "
            + endpoint
            + " does not allow snapshot isolation, without which tables cannot be read consistently.",
        "Run ALTER DATABASE "
            + Sql.name(platform.database())
            + " SET ALLOW_SNAPSHOT_ISOLATION ON; (it waits for open transactions, and adds 14 bytes to each row written).");
  }

  /** All the DDL that is still needed, in order. */
  List<SetupStep> steps(List<Shape> tables) {
    List<SetupStep> steps = new ArrayList<>();
    new Registry(session, plan.uid())
        .creation()
        .forEach(sql -> steps.add(new SetupStep(sql, platform.owner(), null)));
    if (!steps.isEmpty() && !platform.owner()) {
      steps.add(new SetupStep(grantOwnSchema(), false, null));
    }
    steps.addAll(checksumSteps(tables));
    steps.addAll(method.steps(tables));
    return steps;
  }

  /** The part of it that keeping checksums of some tables needs. */
  List<SetupStep> checksumSteps(List<Shape> tables) {
    boolean needed =
        method
            .unseenWrites()
            .filter(unseen -> tables.stream().anyMatch(it -> unseen.subject(it).isPresent()))
            .isPresent();
    return !needed
        ? List.of()
        : new Checksums(session, plan.uid())
            .creation().stream().map(sql -> new SetupStep(sql, platform.owner(), null)).toList();
  }

  /** What keeps Broadsheet from taking some steps itself. */
  Optional<Finding> setup(List<SetupStep> steps) {
    if (plan.setup() == PublicationPlan.Setup.Manual) {
      return steps.isEmpty() ? Optional.empty() : Optional.of(Finding.setupNeeded());
    }
    List<String> refused =
        steps.stream().filter(it -> !it.permitted()).map(SetupStep::sql).toList();
    if (refused.isEmpty()) {
      return Optional.empty();
    }
    String remedy =
        platform.owner()
            ? "Have a sysadmin, or on RDS the master user, run, in that database: "
                + String.join(" ", refused)
            : "Have an administrator run what "
                + Remedies.SETUP_SCRIPT
                + " prints, or "
                + platform.ownership();
    return Optional.of(
        Finding.error(
            Reason.SetupNeeded, "The Secret's login may not set the " + endpoint + " up.", remedy));
  }

  private String grantOwnSchema() {
    return platform.grant("SELECT, INSERT, UPDATE, DELETE ON SCHEMA::broadsheet");
  }
}
