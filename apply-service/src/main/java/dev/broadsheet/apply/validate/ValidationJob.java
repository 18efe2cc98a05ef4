package dev.broadsheet.apply.validate;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.broadsheet.apply.lifecycle.Check;
import dev.broadsheet.apply.lifecycle.State;
import dev.broadsheet.apply.report.Reporter;
import dev.broadsheet.apply.share.Share;
import dev.broadsheet.apply.sink.table.TableSink;
import dev.broadsheet.apply.snapshot.ChangeWindow;
import dev.broadsheet.apply.snapshot.PublicationTopics;
import dev.broadsheet.apply.snapshot.SnapshotFeed;
import dev.broadsheet.apply.snapshot.WindowReader;
import dev.broadsheet.apply.stream.ApplySession;
import dev.broadsheet.engine.subscriber.Bookmark;
import dev.broadsheet.engine.subscriber.SubscriberView;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Element;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.catalog.Checksumming;
import dev.broadsheet.protocol.catalog.SnapshotOrder;
import dev.broadsheet.resources.TableActivity;
import dev.broadsheet.runtime.work.Background;
import dev.broadsheet.runtime.work.ByteBudget;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Compares the subscriber with one snapshot, while the stream goes on.
 *
 * <p>Once the stream has passed the snapshot's position, a second connection fixes a view of the
 * subscriber, between two of the stream's transactions. A validation's first snapshot has
 * checksums, and a second the rows of the ranges that differ. Those are brought forward to the
 * view's very point, so a row in flight is never reported, and none is left out.
 */
public final class ValidationJob implements AutoCloseable {
  /**
   * How long its snapshot may send nothing. It may wait for a transaction, and a filter can leave
   * out long stretches of a table.
   */
  private static final Duration SILENCE = Duration.ofMinutes(15);

  /** How long a layout that the snapshot has may take to come by the stream. */
  private static final Duration ANNOUNCEMENT = Duration.ofSeconds(30);

  private final SnapshotOrder order;
  private final PublicationTopics source;
  private final TableSink sink;
  private final ApplySession session;
  private final ByteBudget budget;
  private final Reporter reporter;
  private final Clock clock;
  private final SnapshotFeed feed;
  private final Background<SnapshotFeed.Opening> opening;
  private @Nullable Instant passedAt;
  private @Nullable Reading reading;
  private boolean cancelled;

  private record Reading(
      SubscriberView view,
      Position position,
      Map<String, TableActivity> activity,
      Findings findings,
      Background<Findings> comparison) {}

  public ValidationJob(
      SnapshotOrder order,
      PublicationTopics source,
      TableSink sink,
      ByteBudget budget,
      Reporter reporter,
      Clock clock) {
    this.order = order;
    this.source = source;
    this.sink = sink;
    this.session = sink.session();
    this.budget = budget;
    this.reporter = reporter;
    this.clock = clock;
    this.feed = new SnapshotFeed(source, order);
    feed.onSilence(
        SILENCE,
        () -> {
          throw Reason.SnapshotStalled.fault(
                  "The publisher has sent nothing of its snapshot for "
                      + SILENCE.toMinutes()
                      + " minutes.",
                  "Look for a long transaction there, and in the Subscription's history.")
              .exception();
        });
    this.opening = new Background<>("snapshot", () -> feed.open(() -> {}));
  }

  public SnapshotOrder order() {
    return order;
  }

  /**
   * Takes the next step if one is due, between the stream's transactions. A fault that lasts fails
   * the validation, and stops nothing else.
   */
  public void advance() {
    Check check = session.lifecycle().state().running().orElseThrow();
    try {
      if (reading == null && !cancelled && opening.isDone()) {
        start(opening.get(), check);
      }
      Reading now = reading;
      if (cancelled) {
        end(check);
      } else if (now != null && (now.comparison().isDone() || !now.view().isFixed())) {
        now.comparison().get().tell(sink.shares());
        now.findings()
            .tell(
                session.activity(),
                it -> now.activity().getOrDefault(it.toString(), TableActivity.NONE),
                clock.instant());
        end(now.findings().addTo(check, opening.get(), now.position(), clock.instant()));
      }
    } catch (ReplicationException e) {
      if (e.fault().severity() == Fault.Severity.TRANSIENT) {
        throw e;
      }
      session.rollback();
      end(check.failed(e.fault().message(false), clock.instant()));
    }
  }

  private void start(SnapshotFeed.Opening snapshot, Check check) {
    Bookmark at = session.durable();
    if (snapshot.position().isAfter(at.position())
        || !session.lifecycle().state().allAreStreaming()) {
      return;
    }
    List<ComparedTable> asked =
        snapshot.articles().stream()
            .filter(it -> !it.parts().isEmpty() && check.covers(it.name()))
            .map(it -> ComparedTable.of(it, sink.mapping(), true))
            .toList();
    List<ComparedTable> tables =
        asked.stream().filter(it -> sink.known().hasColumnsOf(it.layout())).toList();
    passedAt = requireNonNullElse(passedAt, clock.instant());
    if (tables.size() < asked.size() && passedAt.plus(ANNOUNCEMENT).isAfter(clock.instant())) {
      return;
    }
    Map<TableName, List<String>> formulas = otherFormulas(snapshot, tables);
    SubscriberView view = sink.subscriber().view();
    // Whoever has rows in the view has made its claim by now.
    List<Share> shares;
    try {
      shares = tables.stream().map(it -> sink.shares().of(it.name())).toList();
      session.commit();
    } catch (RuntimeException e) {
      view.close();
      throw e;
    }
    Findings findings = new Findings(tables, false);
    Checksumming checksumming = order.checksumming();
    Consumer<ByteBudget.Lease> pass;
    Position position;
    if (checksumming != null && checksumming.sendsChecksums()) {
      position = snapshot.position();
      pass =
          lease ->
              new ChecksumComparison(feed, snapshot, checksumming.engine(), findings)
                  .run(tables, view, shares, lease, reporter);
    } else {
      position = at.position();
      pass =
          lease -> {
            try (ChangeWindow window =
                new ChangeWindow(
                    tables.stream().flatMap(it -> it.parts().stream()).toList(), true)) {
              new WindowReader(window, snapshot.position(), at.position(), source.view())
                  .read(source, feed.order(), at.offset());
              new Comparison(feed, snapshot, window, tables, lease)
                  .run(view, shares, findings, reporter);
            }
          };
    }
    Supplier<Findings> comparison =
        () -> {
          try (ByteBudget.Lease lease = budget.lease()) {
            pass.accept(lease);
          }
          findings.addFormulas(formulas);
          return findings;
        };
    reading =
        new Reading(
            view,
            position,
            reporter.activity(),
            findings,
            new Background<>("comparison", comparison));
    // The view's locks would hold up the stream's ALTER TABLE.
    sink.carrier()
        .onAlter(
            () -> {
              cancelled = true;
              view.close();
            });
  }

  private Map<TableName, List<String>> otherFormulas(
      SnapshotFeed.Opening snapshot, List<ComparedTable> tables) {
    return snapshot.articles().stream()
        .filter(
            it ->
                !it.all(Element.Kind.GENERATED).isEmpty()
                    && tables.stream().anyMatch(table -> table.name().equals(it.name())))
        .collect(toMap(TableDefinition::name, sink.snapshots()::otherFormulas));
  }

  /** Tables that are left get another snapshot. */
  private void end(Check next) {
    State state = session.lifecycle().state();
    session.lifecycle().store(state.with(next).with(state.tables().doing(null)));
    session.commit(session.durable(), "validated");
  }

  @Override
  public void close() {
    sink.carrier().onAlter(() -> {});
    opening.close();
    if (reading != null) {
      reading.view().close();
      reading.comparison().close();
      reading.findings().close();
    }
    feed.close();
  }
}
