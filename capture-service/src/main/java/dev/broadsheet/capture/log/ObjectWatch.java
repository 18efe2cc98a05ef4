package dev.broadsheet.capture.log;

import dev.broadsheet.engine.publisher.ObjectSource;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.object.SchemaObject;
import dev.broadsheet.model.plan.ArticleNames;
import dev.broadsheet.model.plan.ObjectPlan;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.frame.CatalogEntries;
import dev.broadsheet.protocol.frame.Envelope;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps up with the definitions of a publication's objects. One that cannot be read never holds up
 * the rows.
 */
public final class ObjectWatch {
  /** How many times as long as a reading took it rests afterwards, since changes wait meanwhile. */
  private static final int REST = 10;

  private final Clock clock;
  private final ObjectPlan plan;
  private final ArticleNames names;
  private final ObjectSource source;
  private final List<String> notices = new ArrayList<>();
  private @Nullable List<SchemaObject> objects;
  private Instant readAsOf = Instant.MIN;
  private Instant notBefore = Instant.MIN;

  public ObjectWatch(ObjectPlan plan, ArticleNames names, ObjectSource source, Clock clock) {
    this.names = names;
    this.clock = clock;
    this.plan = plan;
    this.source = source;
  }

  /** For a publication of tables alone. */
  public static ObjectWatch none(Clock clock) {
    return new ObjectWatch(ObjectPlan.NONE, ArticleNames.UNCHANGED, notices -> List.of(), clock);
  }

  /**
   * In an order that they can be created in. Empty until they have been read, and without any such
   * article.
   */
  Optional<List<SchemaObject>> objects() {
    return Optional.ofNullable(objects);
  }

  List<String> notices() {
    return notices;
  }

  /**
   * Reads them again if the stream has moved on in time, as a comparison of snapshots does only
   * with each reading.
   */
  void look(Instant asOf) {
    Instant began = clock.instant();
    if (plan.isEmpty() || asOf.equals(readAsOf) || began.isBefore(notBefore)) {
      return;
    }
    notices.clear();
    try {
      List<SchemaObject> found = source.read(notices::add);
      notices.addAll(plan.missingFrom(found));

      objects = SchemaObject.sorted(found.stream().map(this::fitted).toList());
      readAsOf = asOf;

    } catch (ReplicationException e) {
      notices.add(
          "Definitions cannot be read for now. "
              + e.fault().message(e.fault().severity() != Fault.Severity.ROW));
    }
    notBefore = began.plus(Duration.between(began, clock.instant()).multipliedBy(REST));
  }

  private SchemaObject fitted(SchemaObject object) {
    TableName published = names.published(object.name());
    if (object.kind().belongsToTable() && !published.equals(object.name())) {
      notices.add(
          "The "
              + object
              + " stays on subscribers as it was, while its table is published as "
              + published
              + ".");
      return object.of(published).undefined();
    }
    if (new CatalogEntries().objects(List.of(object), List.of()).fit()) {
      return object;
    }
    notices.add(
        "The "
            + object
            + " is not passed on, since its statements take more than "
            + (Envelope.BODY_BYTES >> 10)
            + " KiB. Create it on the subscribers yourself.");
    return object.undefined();
  }
}
