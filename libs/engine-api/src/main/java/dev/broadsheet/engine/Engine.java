package dev.broadsheet.engine;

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
import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.plan.ObjectPlan;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TextComparison;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;

/**
 * A kind of database. Implementations are found with {@link java.util.ServiceLoader}.
 *
 * <p>Only {@link #survey} and {@link #checkLink} connect; the objects returned do, when first used.
 * They report every failure as a {@code ReplicationException}, and closing one from any thread ends
 * the call it is blocked in.
 */
public interface Engine {
  /** The value of a Secret's {@code type} key. */
  String type();

  /** The keys that a Secret of this type may have besides the common ones. */
  default List<String> options() {
    return List.of();
  }

  Publisher publisher(Endpoint endpoint, PublicationPlan plan, LockListener locks);

  /** Takes the place of a publisher for {@link CaptureMethod#SnapshotDiff}. */
  TableSource tables(Endpoint endpoint, PublicationPlan plan, LockListener locks);

  FilterServer filters(Endpoint endpoint, LockListener locks);

  Subscriber subscriber(Endpoint endpoint, UUID subscription, LockListener locks);

  /** Its capture methods, the default first. */
  List<CaptureMethod> methods();

  Dialect dialect();

  Connector debezium();

  TestDatabase testDatabase(Endpoint endpoint);

  CutoverDatabase cutover(Endpoint endpoint, LockListener locks);

  /** Delivers messages to a service of the database's own broker. */
  default Outlet outlet(Endpoint endpoint, UUID subscription, String service, LockListener locks) {
    throw Reason.UnsupportedDelivery.fault(
            "The " + endpoint + " has no Service Broker.", "Use a SQL Server, or messages.topic.")
        .exception();
  }

  default ObjectSource objects(Endpoint endpoint, ObjectPlan plan, LockListener locks) {
    throw Reason.InvalidArticle.fault(
            "The " + endpoint + " can publish only tables.", "Remove the articles' kind and copy.")
        .exception();
  }

  /**
   * For one of this engine's key columns whose copy may tell more values apart than it does: gives
   * one text for all the values that it may take for equal. That is only ever a reason to compare a
   * table, so it need not be exact.
   */
  default Optional<UnaryOperator<String>> keyFolding(ColumnType column, ColumnType copy) {
    return Optional.empty();
  }

  /** How one of this engine's columns compares text, as far as its type says. */
  default TextComparison comparison(ColumnType column) {
    return TextComparison.EXACT;
  }

  /**
   * Whether a table may have been altered and altered back between two of its definitions, in a way
   * that changed its values and that neither its changes nor its layouts show.
   */
  default boolean mayHaveBeenRewritten(TableDefinition before, TableDefinition after) {
    return false;
  }

  /** Connects, and lists a database's tables. */
  default List<Candidate> survey(Endpoint endpoint, LockListener locks) {
    return List.of();
  }

  /** Connects, and tries a subscriber's link to its publisher. */
  default List<Finding> checkLink(Endpoint endpoint, String link, LockListener locks) {
    return List.of();
  }

  /** What removing a publication runs, for an administrator to run when Broadsheet cannot. */
  String publicationRemoval(UUID publication);

  /** The same for a subscription. */
  String subscriptionRemoval(UUID subscription);

  /** The same for a node, by its publication's or its site's UID. */
  default String nodeRemoval(UUID node) {
    return publicationRemoval(node);
  }
}
