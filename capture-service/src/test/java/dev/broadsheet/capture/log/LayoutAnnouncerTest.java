package dev.broadsheet.capture.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.engine.publisher.ChangeStream;
import dev.broadsheet.model.change.Announcement;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.frame.Envelope;
import dev.broadsheet.protocol.frame.Frame;
import dev.broadsheet.protocol.frame.FrameDecoder;
import dev.broadsheet.protocol.frame.FrameEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class LayoutAnnouncerTest {
  private static final Checkpoint START = new Checkpoint("db", "1", Position.of(1));

  private final ManualClock clock = new ManualClock();
  private final Catalog catalog = new Catalog();
  private final List<Object> sent = new ArrayList<>();
  private final LayoutAnnouncer announcer =
      new LayoutAnnouncer(
          catalog,
          layout -> layout,
          new FrameEncoder(
              START,
              Envelope.BODY_BYTES,
              () -> 1,
              (header, frame) -> new FrameDecoder().decode(Frame.parse(frame), new Recorder())),
          ObjectWatch.none(clock.utc()),
          clock.utc());

  @Test
  void loggedLayoutWaitsUntilTheReaderHasPassedAPointAfterItWasSeen() {
    Instant before = clock.instant();
    clock.advance(1);
    announcer.audited();
    announcer.passed(new ChangeStream.Passed(START.position(), before));
    assertThat(told()).isEmpty();
    pass();
    assertThat(told()).containsExactly("a", "b", 2);
    assertThat(announcer.awaitsProbe()).isFalse();
  }

  @Test
  void layoutThatChangesWhileItWaitsStartsItsWaitAgain() {
    announcer.audited();
    pass();
    catalog.names = List.of("a", "c");
    assertThat(told()).isEmpty();
    pass();
    assertThat(told()).containsExactly("a", "c", 2);
  }

  @Test
  void layoutThatChangesMayAlreadyHaveGoesAtOnceAndAgainAtItsPosition() {
    catalog.logsLayouts = false;
    announcer.audited();
    assertThat(told()).containsExactly("a", "b", 2);
    assertThat(told()).isEmpty();
    pass();
    assertThat(told()).containsExactly("a", "b", 2);
  }

  @Test
  void onlyNewsIsToldUntilASubscriberMayHaveMissedSome() {
    settle();
    catalog.names = List.of("a", "b", "c");
    assertThat(settle()).containsExactly("c");
    assertThat(settle()).isEmpty();
    announcer.repeat();
    assertThat(settle()).containsExactly("a", "b", "c", 3);
  }

  @Test
  void nodesAnnouncementFollowsTheLayoutsWhenItIsNewOrMayHaveBeenMissed() {
    Announcement first = new Announcement(1, 4, List.of(2), 0);
    Announcement second = new Announcement(1, 5, List.of(2), 0);
    catalog.announcement = first;
    assertThat(settle()).containsExactly("a", "b", 2, first);
    assertThat(settle()).isEmpty();
    catalog.announcement = second;
    assertThat(settle()).containsExactly(second);
    announcer.repeat();
    assertThat(settle()).containsExactly("a", "b", 2, second);
  }

  private List<Object> settle() {
    announcer.audited();
    pass();
    return told();
  }

  private void pass() {
    announcer.passed(new ChangeStream.Passed(START.position(), clock.advance(1)));
  }

  private List<Object> told() {
    sent.clear();
    announcer.tell(clock.instant());
    return List.copyOf(sent);
  }

  private final class Recorder implements ChangeSink {
    @Override
    public void describe(Table layout) {
      sent.add(layout.name().name());
    }

    @Override
    public void allDescribed(int articles) {
      sent.add(articles);
    }

    @Override
    public void announce(Announcement announcement) {
      sent.add(announcement);
    }

    @Override
    public void begin(Transaction transaction) {
      sent.add(transaction);
    }

    @Override
    public void change(Change change) {
      sent.add(change);
    }

    @Override
    public void commit() {}
  }

  /** A publisher with tables, and no changes. */
  private static final class Catalog implements ChangeStream {
    List<String> names = List.of("a", "b");
    boolean logsLayouts = true;
    Announcement announcement;

    @Override
    public List<Table> layouts() {
      return names.stream()
          .map(
              it ->
                  new Table(
                      "test", new TableName("s", it), List.of(), List.of(), List.of(), List.of()))
          .toList();
    }

    @Override
    public Optional<Announcement> announcement() {
      return Optional.ofNullable(announcement);
    }

    @Override
    public boolean logsLayouts() {
      return logsLayouts;
    }

    @Override
    public Checkpoint start() {
      return START;
    }

    @Override
    public boolean read(ChangeSink sink, Duration wait) {
      return false;
    }

    @Override
    public void probe() {}

    @Override
    public Optional<Passed> passed() {
      return Optional.empty();
    }

    @Override
    public void release(Position stored) {}

    @Override
    public List<String> audit() {
      return List.of();
    }
  }
}
