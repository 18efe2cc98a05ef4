package dev.broadsheet.sqlserver;

import dev.broadsheet.engine.Engine;
import dev.broadsheet.engine.connection.Endpoint;
import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.engine.connection.LockListener;
import dev.broadsheet.engine.cutover.CutoverDatabase;
import dev.broadsheet.engine.debezium.Connector;
import dev.broadsheet.engine.filter.FilterServer;
import dev.broadsheet.engine.publisher.Candidate;
import dev.broadsheet.engine.publisher.ObjectSource;
import dev.broadsheet.engine.publisher.Publisher;
import dev.broadsheet.engine.publisher.TableSource;
import dev.broadsheet.engine.selftest.Dialect;
import dev.broadsheet.engine.selftest.TestDatabase;
import dev.broadsheet.engine.subscriber.Outlet;
import dev.broadsheet.engine.subscriber.Subscriber;
import dev.broadsheet.jdbc.multiwriter.NodePublisher;
import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.model.plan.ObjectPlan;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TextComparison;
import dev.broadsheet.sqlserver.broker.BrokerOutlet;
import dev.broadsheet.sqlserver.capture.Registry;
import dev.broadsheet.sqlserver.catalog.Relation;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.catalog.TableDefinitions;
import dev.broadsheet.sqlserver.cutover.SqlServerCutover;
import dev.broadsheet.sqlserver.expression.Collations;
import dev.broadsheet.sqlserver.filter.SqlServerFilters;
import dev.broadsheet.sqlserver.multiwriter.LinkedServer;
import dev.broadsheet.sqlserver.multiwriter.ServerNodeSetup;
import dev.broadsheet.sqlserver.object.SqlServerObjects;
import dev.broadsheet.sqlserver.publisher.SqlServerPublisher;
import dev.broadsheet.sqlserver.publisher.SqlServerTables;
import dev.broadsheet.sqlserver.selftest.SqlServerDialect;
import dev.broadsheet.sqlserver.selftest.SqlServerTestDatabase;
import dev.broadsheet.sqlserver.session.Login;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sessions;
import dev.broadsheet.sqlserver.subscriber.SqlServerSubscriber;
import dev.broadsheet.sqlserver.type.KeyFolding;
import dev.broadsheet.sqlserver.type.SqlServerConnector;
import dev.broadsheet.sqlserver.type.SqlType;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;

/** The engine behind a Secret with {@code type: sqlserver}. */
public final class SqlServerEngine implements Engine {
  @Override
  public String type() {
    return Shape.ENGINE;
  }

  @Override
  public List<String> options() {
    return List.of(Login.INSTANCE, Login.AUTHENTICATION, BrokerOutlet.ROUTE);
  }

  @Override
  public Publisher publisher(Endpoint endpoint, PublicationPlan plan, LockListener locks) {
    Sessions sessions = new Sessions(endpoint, "broadsheet capture", locks);
    return plan.node() == null
        ? new SqlServerPublisher(sessions, plan)
        : new NodePublisher(
            plan,
            () -> new ServerNodeSetup(sessions, plan),
            sessions::close,
            site -> subscriber(endpoint, site, locks));
  }

  @Override
  public TableSource tables(Endpoint endpoint, PublicationPlan plan, LockListener locks) {
    return new SqlServerTables(Sessions.forReading(endpoint, "broadsheet capture", locks), plan);
  }

  @Override
  public Subscriber subscriber(Endpoint endpoint, UUID subscription, LockListener locks) {
    return new SqlServerSubscriber(new Sessions(endpoint, "broadsheet apply", locks), subscription);
  }

  @Override
  public Outlet outlet(Endpoint endpoint, UUID subscription, String service, LockListener locks) {
    return new BrokerOutlet(
        new Sessions(endpoint, "broadsheet apply", locks), subscription, service);
  }

  @Override
  public FilterServer filters(Endpoint endpoint, LockListener locks) {
    return new SqlServerFilters(Sessions.forReading(endpoint, "broadsheet filter", locks));
  }

  @Override
  public ObjectSource objects(Endpoint endpoint, ObjectPlan plan, LockListener locks) {
    return new SqlServerObjects(Sessions.forReading(endpoint, "broadsheet capture", locks), plan);
  }

  @Override
  public List<CaptureMethod> methods() {
    return List.of(
        CaptureMethod.Cdc,
        CaptureMethod.ChangeTracking,
        CaptureMethod.Trigger,
        CaptureMethod.Log,
        CaptureMethod.SnapshotDiff);
  }

  @Override
  public Connector debezium() {
    return new SqlServerConnector();
  }

  @Override
  public Dialect dialect() {
    return new SqlServerDialect();
  }

  @Override
  public TestDatabase testDatabase(Endpoint endpoint) {
    return new SqlServerTestDatabase(new Sessions(endpoint, "broadsheet selftest", blockers -> {}));
  }

  @Override
  public CutoverDatabase cutover(Endpoint endpoint, LockListener locks) {
    return new SqlServerCutover(new Sessions(endpoint, "broadsheet cutover", locks));
  }

  @Override
  public Optional<UnaryOperator<String>> keyFolding(ColumnType column, ColumnType copy) {
    return KeyFolding.of(SqlType.parse(column.declaration()), copy);
  }

  @Override
  public TextComparison comparison(ColumnType column) {
    return Collations.of(column);
  }

  @Override
  public List<Finding> checkLink(Endpoint endpoint, String link, LockListener locks) {
    try (Sessions sessions = new Sessions(endpoint, "broadsheet apply", locks)) {
      return new LinkedServer(sessions.open(), link).findings();
    }
  }

  @Override
  public String publicationRemoval(UUID publication) {
    return Registry.deleteStatements(publication)
        + " /* broadsheet.owned lists what was switched on for it; see docs/reference/capture.md. */";
  }

  @Override
  public String subscriptionRemoval(UUID subscription) {
    return SqlServerSubscriber.removalScript(subscription);
  }

  @Override
  public String nodeRemoval(UUID node) {
    return ServerNodeSetup.removalScript(node);
  }

  @Override
  public boolean mayHaveBeenRewritten(TableDefinition before, TableDefinition after) {
    return TableDefinitions.mayHaveBeenRewritten(before, after);
  }

  @Override
  public List<Candidate> survey(Endpoint endpoint, LockListener locks) {
    try (Sessions sessions = new Sessions(endpoint, "broadsheet capture", locks)) {
      Session session = sessions.open();
      return Relation.all(session).stream()
          .filter(it -> !it.history() && !List.of("broadsheet", "cdc").contains(it.name().schema()))
          .map(it -> new Candidate(it.name(), Shape.of(session, it).key().isPresent()))
          .toList();
    }
  }
}
