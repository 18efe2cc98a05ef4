package dev.broadsheet.apply.multiwriter;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.broadsheet.apply.sink.table.TableSink;
import dev.broadsheet.apply.state.SubscriptionForm;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Where a subscription that writes to a node stands. It is one of its state records.
 *
 * @param form what it began as: Peer, Merge, Queued or Immediate
 * @param need what it has to take from a snapshot before it can go on
 * @param node the UID of a peer's node or of a site's hub, once it has been found
 * @param merged the source's position at the last snapshot; earlier commands are passed over
 * @param tables those of that snapshot
 * @param hubConflicts how many conflicts a site's hub had recorded when the site was last loaded
 */
@RegisterForReflection(registerFullHierarchy = true)
public record NodeProgress(
    String form,
    Need need,
    @Nullable UUID node,
    Position merged,
    List<Shared> tables,
    long hubConflicts) {

  /** Each takes in those before it. */
  public enum Need {
    NOTHING,
    /** The rows that have a version. */
    VERSIONS,
    /** All rows. */
    ROWS,
    /** All rows, and the keys of those that the source's filters leave out. */
    SELECTION,
    /** All rows, in the place of a site's own. */
    RELOAD
  }

  /**
   * One of the source's tables.
   *
   * @param filter what selected its rows for a site
   * @param meaning how the source compared that filter's columns; null if that was not recorded
   * @param since when the source began to record its writes; or -1 once a site has stopped
   *     recording its own
   * @param added columns that a site has, but whose values are still to come
   */
  public record Shared(
      TableName name,
      List<String> columns,
      String filter,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String meaning,
      long since,
      List<String> added) {
    private static final long LAPSED = -1;

    static Shared of(Table layout) {
      return of(layout, "", null);
    }

    static Shared of(Table layout, String filter, @Nullable String meaning) {
      return new Shared(
          layout.name(),
          layout.columnNames(),
          filter,
          meaning,
          Long.parseLong(layout.version().capturePeriod()),
          List.of());
    }

    Shared lapsed() {
      return new Shared(name, columns, filter, meaning, LAPSED, added);
    }

    boolean hasLapsed() {
      return since == LAPSED;
    }

    boolean hasValuesOf(String column) {
      return columns.contains(column) && !added.contains(column);
    }

    Shared with(Predicate<String> kept, Predicate<String> toCome) {
      return new Shared(
          name,
          columns.stream().filter(kept).toList(),
          filter,
          meaning,
          since,
          columns.stream().filter(toCome).toList());
    }
  }

  /** Empty for a subscription that has never written to a node. */
  public static Optional<NodeProgress> of(TableSink sink) {
    return sink.session().records().get(SubscriptionForm.NODE, NodeProgress.class);
  }

  /** It commits with the sink's open transaction. */
  void store(TableSink sink) {
    sink.session().records().put(SubscriptionForm.NODE, this);
  }

  Optional<Shared> table(TableName name) {
    return tables.stream().filter(it -> it.name().equals(name)).findFirst();
  }

  /** Whether the source has since replaced a table, or has for a time not published it. */
  boolean hasEarlier(Table layout) {
    return table(layout.name()).filter(it -> it.since() < Shared.of(layout).since()).isPresent();
  }

  /** Whether it has yet to finish a snapshot. */
  boolean isNew() {
    return merged.equals(Position.START);
  }

  NodeProgress needing(Need more) {
    return with(Collections.max(List.of(need, more)));
  }

  NodeProgress with(Need next) {
    return new NodeProgress(form, next, node, merged, tables, hubConflicts);
  }

  NodeProgress on(UUID uid, List<Shared> shared) {
    return new NodeProgress(form, need, uid, merged, shared, hubConflicts);
  }

  /** The same, where the tables that are not published have lapsed. */
  NodeProgress keeping(Predicate<TableName> published) {
    return new NodeProgress(
        form,
        need,
        node,
        merged,
        tables.stream().map(it -> published.test(it.name()) ? it : it.lapsed()).toList(),
        hubConflicts);
  }

  NodeProgress after(long conflicts) {
    return new NodeProgress(form, need, node, merged, tables, conflicts);
  }

  NodeProgress mergedAt(Position position) {
    return new NodeProgress(
        form,
        Need.NOTHING,
        node,
        position,
        tables.stream().map(it -> it.with(any -> true, any -> false)).toList(),
        hubConflicts);
  }
}
