package dev.broadsheet.distribution.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.protocol.frame.FrameHeader;
import dev.broadsheet.protocol.frame.Numbering;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class SequenceTest {
  private final Sequence started =
      Sequence.EMPTY.then(whole("", "10", 0), 0).then(whole("10", "20", 5), 2);

  @Test
  void commandsAreNumberedAcrossFramesAndHeartbeats() {
    assertThat(started.then(whole("20", "21", 0), 4).then(whole("21", "30", 2), 6).numbers())
        .isEqualTo(new Numbering(4, 5, 7, 6));
  }

  @Test
  void newRunTakesTheNumbersOfTheOneItVoids() {
    Sequence voided = started.then(fragment(1, 0, false), 3).then(fragment(1, 1, false), 4);
    assertThat(voided.commands()).isEqualTo(5);

    Sequence whole = voided.then(fragment(2, 0, false), 6).then(fragment(2, 1, true), 7);

    assertThat(whole.numbers()).isEqualTo(new Numbering(6, 5, 205, 7));
    assertThat(whole.position()).isEqualTo(new Position("30"));
  }

  @Test
  void frameThatDoesNotFollowIsAGap() {
    Sequence inRun = started.then(fragment(1, 0, false), 3);
    FrameHeader foreign =
        new FrameHeader(
            new Position("20"),
            new Checkpoint("other", "1", new Position("30")),
            0,
            0,
            Instant.EPOCH,
            null);

    assertGap(Sequence.EMPTY, whole("10", "20", 1));
    assertGap(started, whole("25", "30", 1));
    assertGap(started, whole("10", "20", 5));
    assertGap(started, whole("", "30", 0));
    assertGap(started, whole("20", "15", 0));
    assertGap(started, foreign);
    assertGap(started, fragment(1, 1, false));
    assertGap(inRun, fragment(1, 2, false));
    assertGap(inRun, fragment(2, 1, false));
  }

  private static void assertGap(Sequence sequence, FrameHeader next) {
    assertThatThrownBy(() -> sequence.then(next, 9)).hasMessageStartingWith("LogGap");
  }

  private static FrameHeader whole(String previous, String end, int commands) {
    return new FrameHeader(
        new Position(previous),
        new Checkpoint("db", "1", new Position(end)),
        1,
        commands,
        Instant.EPOCH,
        null);
  }

  private static FrameHeader fragment(long run, int index, boolean last) {
    return new FrameHeader(
        new Position("20"),
        new Checkpoint("db", "1", new Position("30")),
        0,
        100,
        Instant.EPOCH,
        new FrameHeader.Fragment(run, index, last));
  }
}
