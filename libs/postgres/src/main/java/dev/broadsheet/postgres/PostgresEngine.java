package dev.broadsheet.postgres;

import dev.broadsheet.engine.Engine;
import dev.broadsheet.engine.connection.Endpoint;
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
import dev.broadsheet.engine.subscriber.Subscriber;
import dev.broadsheet.jdbc.multiwriter.NodePublisher;
import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.model.plan.ObjectPlan;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.postgres.catalog.Layouts;
import dev.broadsheet.postgres.catalog.Relation;
import dev.broadsheet.postgres.cutover.PostgresCutover;
import dev.broadsheet.postgres.debezium.PostgresConnector;
import dev.broadsheet.postgres.filter.PostgresFilters;
import dev.broadsheet.postgres.multiwriter.PostgresNodeSetup;
import dev.broadsheet.postgres.object.PostgresObjects;
import dev.broadsheet.postgres.publisher.PostgresPublisher;
import dev.broadsheet.postgres.publisher.PostgresTables;
import dev.broadsheet.postgres.publisher.SpoolSpace;
import dev.broadsheet.postgres.selftest.PostgresDialect;
import dev.broadsheet.postgres.selftest.PostgresTestDatabase;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sessions;
import dev.broadsheet.postgres.subscriber.PostgresSubscriber;
import dev.broadsheet.postgres.trigger.TriggerPublisher;
import java.util.List;
import java.util.UUID;

/** The engine behind a Secret with {@code type: postgresql}. */
public final class PostgresEngine implements Engine {
  private static final SpoolSpace SPOOLS = new SpoolSpace(4L << 30);

  @Override
  public String type() {
    return Layouts.ENGINE;
  }

  @Override
  public Publisher publisher(Endpoint endpoint, PublicationPlan plan, LockListener locks) {
    Sessions sessions = new Sessions(endpoint, "broadsheet capture", locks);
    if (plan.node() != null) {
      return new NodePublisher(
          plan,
          () -> new PostgresNodeSetup(sessions, plan),
          sessions::close,
          site -> subscriber(endpoint, site, locks));
    }
    return plan.method() == CaptureMethod.Trigger
        ? new TriggerPublisher(sessions, plan)
        : new PostgresPublisher(sessions, plan, SPOOLS);
  }

  @Override
  public TableSource tables(Endpoint endpoint, PublicationPlan plan, LockListener locks) {
    return new PostgresTables(new Sessions(endpoint, "broadsheet capture", locks), plan);
  }

  @Override
  public FilterServer filters(Endpoint endpoint, LockListener locks) {
    return new PostgresFilters(new Sessions(endpoint, "broadsheet filter", locks));
  }

  @Override
  public ObjectSource objects(Endpoint endpoint, ObjectPlan plan, LockListener locks) {
    return new PostgresObjects(new Sessions(endpoint, "broadsheet capture", locks), plan);
  }

  @Override
  public Subscriber subscriber(Endpoint endpoint, UUID subscription, LockListener locks) {
    return new PostgresSubscriber(new Sessions(endpoint, "broadsheet apply", locks), subscription);
  }

  @Override
  public List<CaptureMethod> methods() {
    return List.of(CaptureMethod.Log, CaptureMethod.Trigger, CaptureMethod.SnapshotDiff);
  }

  @Override
  public Connector debezium() {
    return new PostgresConnector();
  }

  @Override
  public Dialect dialect() {
    return new PostgresDialect();
  }

  @Override
  public TestDatabase testDatabase(Endpoint endpoint) {
    return new PostgresTestDatabase(new Sessions(endpoint, "broadsheet selftest", blockers -> {}));
  }

  @Override
  public CutoverDatabase cutover(Endpoint endpoint, LockListener locks) {
    return new PostgresCutover(new Sessions(endpoint, "broadsheet cutover", locks));
  }

  @Override
  public String publicationRemoval(UUID publication) {
    return PostgresPublisher.removalScript(publication);
  }

  @Override
  public String subscriptionRemoval(UUID subscription) {
    return PostgresSubscriber.removalScript(subscription);
  }

  @Override
  public List<Candidate> survey(Endpoint endpoint, LockListener locks) {
    try (Sessions sessions = new Sessions(endpoint, "broadsheet capture", locks)) {
      Session session = sessions.open();
      List<String> schemas =
          session.texts(
              "SELECT nspname FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema$|broadsheet($|_[0-9a-f]{32}$))'");
      return Relation.inSchemas(session, schemas).stream()
          .filter(
              it ->
                  it.isTable()
                      && it.parent() == 0
                      && !it.ofExtension()
                      && schemas.contains(it.name().schema()))
          .map(it -> new Candidate(it.name(), true))
          .toList();
    }
  }
}
