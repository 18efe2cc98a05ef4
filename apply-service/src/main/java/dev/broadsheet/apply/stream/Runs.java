package dev.broadsheet.apply.stream;

import dev.broadsheet.protocol.frame.FrameHeader;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What is known of the runs since the last commit.
 *
 * <p>A run that capture abandons is sent again, perhaps with other rows under the same command
 * numbers. So a failure in a run is acted on only once that run is known to be complete. Until then
 * its fragments are passed over, and so are those of a void run when it is read again.
 */
final class Runs {
  private final Set<Long> voided = new HashSet<>();
  private @Nullable Long awaited;
  private @Nullable Long complete;

  boolean isPassedOver(long run) {
    return voided.contains(run) || Objects.equals(awaited, run);
  }

  /** Notes that a fragment could not be applied. Returns whether to read its run again now. */
  boolean failed(FrameHeader.Fragment fragment) {
    if (fragment.last() || Objects.equals(complete, fragment.run())) {
      complete = fragment.run();
      awaited = null;
      return true;
    }
    awaited = fragment.run();
    return false;
  }

  /** Notes that a run will never end, and returns whether that is news. */
  boolean voided(long run) {
    return voided.add(run);
  }

  void committed() {
    voided.clear();
  }
}
