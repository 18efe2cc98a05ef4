package dev.broadsheet.apply.object;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.apply.activity.SessionActivity;
import dev.broadsheet.apply.state.StateRecords;
import dev.broadsheet.model.object.SchemaObject;
import dev.broadsheet.protocol.progress.OperationRecord;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.time.Clock;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The objects that the publisher was last known to have, and the versions of them that this
 * subscription has made.
 */
public final class ObjectRecords {
  private static final String WANTED = "wanted/";
  private static final String MADE = "made/";
  private static final String ORDER = "objects";
  private static final String NOTICES = "objects left out";

  private final StateRecords records;
  private final SessionActivity activity;
  private final Clock clock;

  /**
   * One record.
   *
   * @param object null if there is none any more
   * @param withheldUntil when one that refused a replicated row may be made again
   */
  @RegisterForReflection(registerFullHierarchy = true)
  public record Kept(@Nullable SchemaObject object, @Nullable Instant withheldUntil) {}

  /** The ids of all that are wanted. */
  @RegisterForReflection
  public record Order(List<UUID> ids) {}

  /** A line for each that is not as the publisher has it. */
  @RegisterForReflection
  public record Notices(List<String> lines) {}

  ObjectRecords(StateRecords records, SessionActivity activity, Clock clock) {
    this.activity = activity;
    this.clock = clock;
    this.records = records;
  }

  void want(SchemaObject object) {
    Optional<SchemaObject> before = wanted(object.id());
    if (order().isPresent()
        && !before.map(SchemaObject::script).equals(Optional.of(object.script()))) {
      noteChange(before.isEmpty() ? "created" : "changed", object);
    }
    records.put(WANTED + object.id(), new Kept(object, null));
  }

  void order(List<UUID> ids) {
    Set<UUID> gone = new HashSet<>(order().orElse(List.of()));
    ids.forEach(gone::remove);
    gone.forEach(id -> wanted(id).ifPresent(it -> noteChange("dropped", it)));
    gone.forEach(id -> records.put(WANTED + id, new Kept(null, null)));
    records.put(ORDER, new Order(ids));
  }

  Optional<List<UUID>> order() {
    return records.get(ORDER, Order.class).map(Order::ids);
  }

  /** Each after those that it depends on. */
  List<SchemaObject> wanted() {
    return order().orElse(List.of()).stream().flatMap(id -> wanted(id).stream()).toList();
  }

  private Optional<SchemaObject> wanted(UUID id) {
    return records.get(WANTED + id, Kept.class).map(Kept::object);
  }

  private void noteChange(String verb, SchemaObject object) {
    activity.note(
        OperationRecord.Type.SchemaChanged, "The publisher has " + verb + " the " + object + ".");
  }

  /** The same order, for those that are made. */
  List<SchemaObject> made() {
    return SchemaObject.sorted(
        records.all(MADE, Kept.class).stream()
            .flatMap(it -> Stream.ofNullable(it.object()))
            .toList());
  }

  Optional<SchemaObject> made(SchemaObject object) {
    return records.get(MADE + object.id(), Kept.class).map(Kept::object);
  }

  void add(SchemaObject object) {
    records.put(MADE + object.id(), new Kept(summary(object), null));
  }

  void remove(SchemaObject object, @Nullable Instant withheldUntil) {
    records.put(MADE + object.id(), new Kept(null, withheldUntil));
  }

  void note(List<String> lines) {
    records.put(NOTICES, new Notices(lines));
  }

  List<String> notices() {
    return records.get(NOTICES, Notices.class).map(Notices::lines).orElse(List.of());
  }

  boolean isWithheld(SchemaObject object) {
    return records
        .get(MADE + object.id(), Kept.class)
        .map(Kept::withheldUntil)
        .filter(clock.instant()::isBefore)
        .isPresent();
  }

  /** As much of a version as it takes to know it again, and to drop it. */
  static SchemaObject summary(SchemaObject object) {
    String digest =
        UUID.nameUUIDFromBytes(object.script().create().toString().getBytes(UTF_8)).toString();
    return object.madeBy(
        new SchemaObject.Script(List.of(digest), List.of(), List.of(), object.script().drop()));
  }
}
