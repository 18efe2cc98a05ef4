package dev.broadsheet.apply.stream;

import dev.broadsheet.apply.activity.SessionActivity;
import dev.broadsheet.apply.lifecycle.LifecycleStore;
import dev.broadsheet.apply.state.StateRecords;
import dev.broadsheet.engine.subscriber.Bookmark;
import dev.broadsheet.engine.subscriber.Recipient;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;

/**
 * One session with a recipient: the stream's, or a sync worker's. All that it stores commits and
 * rolls back together with its rows.
 */
public final class ApplySession {
  private final Recipient recipient;
  private final StateRecords records;
  private final LifecycleStore lifecycle;
  private final CrashPoint crashPoint;
  private final Clock clock;
  private final List<Participant> participants = new ArrayList<>();
  private final SessionActivity activity = new SessionActivity();
  private Bookmark durable;

  /** Takes part in each transaction. */
  public interface Participant {
    default void beforeCommit() {}

    default void committed() {}

    default void rolledBack() {}
  }

  /** Runs the step that commits, where a test can catch the process on either side of it. */
  @FunctionalInterface
  public interface CrashPoint {
    void around(String name, Runnable step);
  }

  public ApplySession(
      Recipient recipient,
      StateRecords records,
      LifecycleStore lifecycle,
      Bookmark durable,
      CrashPoint crashPoint,
      Clock clock) {
    this.recipient = recipient;
    this.records = records;
    this.lifecycle = lifecycle;
    this.durable = durable;
    this.crashPoint = crashPoint;
    this.clock = clock;
  }

  public Clock clock() {
    return clock;
  }

  public void enlist(Participant participant) {
    participants.add(participant);
  }

  public Bookmark durable() {
    return durable;
  }

  public StateRecords records() {
    return records;
  }

  public SessionActivity activity() {
    return activity;
  }

  public LifecycleStore lifecycle() {
    return lifecycle;
  }

  /** Commits without moving among the commands. */
  public void commit() {
    commit(durable);
  }

  public void commit(Bookmark bookmark) {
    participants.forEach(Participant::beforeCommit);
    Bookmark stored = lifecycle.place(bookmark);
    records.flush();
    crashPoint.around(lifecycle.session() == 0 ? "apply" : "sync", () -> recipient.commit(stored));
    records.committed();
    durable = stored;
    participants.forEach(Participant::committed);
    activity.clear();
  }

  /** The same for a move in the life cycle, which has a crash point of its own. */
  public void commit(Bookmark bookmark, String move) {
    crashPoint.around(move, () -> commit(bookmark));
  }

  public void rollback() {
    recipient.rollback();
    records.revert();
    activity.clear();
    participants.forEach(Participant::rolledBack);
  }
}
