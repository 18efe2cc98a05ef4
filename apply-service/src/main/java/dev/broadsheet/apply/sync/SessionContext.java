package dev.broadsheet.apply.sync;

import dev.broadsheet.apply.lifecycle.Situation;
import dev.broadsheet.apply.report.Reporter;
import dev.broadsheet.apply.snapshot.PublicationTopics;
import dev.broadsheet.apply.stream.ApplySession;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.catalog.SnapshotOrder;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.runtime.work.ByteBudget;
import java.time.Clock;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What all the sessions of one attempt at a subscription have in common. */
public record SessionContext(
    PublicationTopics source,
    SubscriptionEntry subscription,
    ByteBudget budget,
    Reporter reporter,
    ApplySession.CrashPoint crashPoint,
    Clock clock) {
  public Situation.Wanted wanted(boolean first) {
    return new Situation.Wanted(
        subscription.requests(),
        first,
        subscription.spec().validation(),
        subscription.spec().timetable().orElse(null));
  }

  public SnapshotOrder newOrder(@Nullable List<TableName> tables) {
    return SnapshotOrder.fresh(tables, source.generation());
  }
}
