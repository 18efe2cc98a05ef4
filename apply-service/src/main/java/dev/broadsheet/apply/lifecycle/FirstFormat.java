package dev.broadsheet.apply.lifecycle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.broadsheet.apply.state.StateRecords;
import dev.broadsheet.engine.subscriber.Bookmark;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.catalog.SnapshotOrder;
import dev.broadsheet.protocol.json.Json;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Moves what version 1 stored of a life cycle into today's records. */
public final class FirstFormat {
  private static final String FROZEN = "frozen";
  private static final String WANTED = "wanted";

  /**
   * A bookmark's record of a snapshot.
   *
   * @param snapshot empty before the tables were prepared
   * @param loaded whether only the catching up was left
   * @param own null for the shared snapshot
   * @param earlier a snapshot that the commands had not passed when this one began
   */
  @RegisterForReflection(registerFullHierarchy = true)
  public record Initialization(
      String snapshot,
      long offset,
      List<TableName> created,
      List<CopyProgress.Part> copies,
      boolean loaded,
      @Nullable SnapshotOrder own,
      @Nullable Position position,
      @Nullable Initialization earlier) {}

  /** The tables that were waiting for a copy, or for a resync. */
  @RegisterForReflection(registerFullHierarchy = true)
  public record Frozen(List<TableName> toLoad, List<TableName> stale) {}

  /** The snapshot that was being compared with. */
  @RegisterForReflection(registerFullHierarchy = true)
  public record Wanted(@Nullable SnapshotOrder order) {}

  private FirstFormat() {}

  /**
   * The next commit stores the result. A comparison that was under way starts again, with a new
   * snapshot.
   *
   * @param article gives the publisher's name for one of the subscriber's tables
   */
  public static void migrate(
      StateRecords records,
      LifecycleStore store,
      Bookmark bookmark,
      UnaryOperator<TableName> article) {
    String text = bookmark.initialization();
    if (text != null && !text.equals(LifecycleStore.MARK)) {
      TableStates states = states(Json.read(text.getBytes(UTF_8), Initialization.class));
      store.update(any -> states.withUnindexed(states.unindexed().stream().map(article).toList()));
    }
    records
        .get(FROZEN, Frozen.class)
        .ifPresent(
            it -> {
              store.require(it.toLoad(), TableStates.Need.COPY);
              store.require(it.stale(), TableStates.Need.RESYNC);
              records.put(FROZEN, new Frozen(List.of(), List.of()));
            });
    records.get(WANTED, Wanted.class).ifPresent(any -> records.put(WANTED, new Wanted(null)));
  }

  private static TableStates states(@Nullable Initialization it) {
    if (it == null) {
      return TableStates.NONE;
    }
    TableStates earlier = states(it.earlier());
    SnapshotOrder own = it.own();
    if (!it.loaded()) {
      return earlier
          .withUnindexed(it.created())
          .doing(
              new Sync(
                  Sync.Kind.COPY,
                  own,
                  it.snapshot().isEmpty()
                      ? null
                      : new CopyProgress(it.snapshot(), it.offset(), it.copies(), List.of())));
    }
    Position position = requireNonNullElse(it.position(), Position.START);
    return earlier.startingAt(
        List.of(
            own == null && it.snapshot().isEmpty()
                ? new StartPositions(null, position, List.of(), true)
                : StartPositions.of(own == null ? null : own.tables(), position, it.copies())));
  }
}
