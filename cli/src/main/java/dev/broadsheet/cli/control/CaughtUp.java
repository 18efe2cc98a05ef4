package dev.broadsheet.cli.control;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.cli.status.Figures;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.resources.Phase;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;

/**
 * Reached once a resource is Ready, and a subscription has applied what was waiting for it. Being
 * Ready alone proves little, since the command that stops it may be the next.
 */
final class CaughtUp implements Waiting.Goal {
  /** A publication has no backlog to go by, so it has to stay Ready for this long. */
  private static final Duration STEADY = Duration.ofSeconds(2);

  private final Predicate<ResourceView> seen;
  private final Predicate<ResourceView> also;
  private long first = -1;
  private long last;
  private Instant readySince = Instant.MAX;

  /** Takes what tells that a status allows for the request. */
  CaughtUp(Predicate<ResourceView> seen) {
    this(seen, any -> true);
  }

  /** The same, with what else has to hold. */
  CaughtUp(Predicate<ResourceView> seen, Predicate<ResourceView> also) {
    this.seen = seen;
    this.also = also;
  }

  @Override
  public boolean isSeen(ResourceView now) {
    return seen.test(now);
  }

  @Override
  public boolean isReached(ResourceView now) {
    return hasCaughtUp(now) && also.test(now);
  }

  private boolean hasCaughtUp(ResourceView now) {
    readySince = !now.isReady() ? Instant.MAX : Collections.min(List.of(readySince, Instant.now()));
    JsonNode backlog = now.status("undistributedCommands");
    if (!backlog.isNumber()) {
      return now.isReady() && readySince.plus(STEADY).isBefore(Instant.now());
    }
    if (first < 0) {
      first = delivered(now);
      last = first + backlog.asLong();
    }
    return now.isReady() && (backlog.asLong() == 0 || delivered(now) >= last || isAsleep(now));
  }

  @Override
  public String progress(ResourceView now) {
    return first < 0
        ? "Starting."
        : "Catching up "
            + Figures.bar(delivered(now) - first, last - first)
            + " "
            + Figures.count(Math.max(0, last - delivered(now)))
            + " commands to go";
  }

  private static boolean isAsleep(ResourceView now) {
    return now.phase().equals(Phase.Scheduled.name()) && now.reason().equals("Waiting");
  }

  private static long delivered(ResourceView now) {
    return now.status("deliveredCommands").asLong();
  }
}
