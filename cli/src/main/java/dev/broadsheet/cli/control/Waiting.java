package dev.broadsheet.cli.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.MissingNode;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.cli.status.Screen;
import dev.broadsheet.cli.status.StatusTable;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.resources.Phase;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Follows one resource until a request has had its result, and says how that is going. */
final class Waiting {
  /** How long a request may go unnoticed, or its resource be held up by what may pass. */
  private static final Duration HELD_UP = Duration.ofMinutes(1);

  private static final Duration EVERY = Duration.ofMillis(250);

  private static final ResourceView UNKNOWN = new ResourceView(MissingNode.getInstance());

  private final Resources resources;
  private final Kind kind;
  private final ResourceView resource;
  private final PrintWriter out = new PrintWriter(System.out, true, UTF_8);
  private final Screen progress = new Screen(new PrintWriter(System.err, true, UTF_8));

  /** What is waited for. */
  interface Goal {
    /** Whether a status allows for the request. Until then it may tell of what was before. */
    boolean isSeen(ResourceView now);

    /** Asked only of a status that allows for the request. */
    boolean isReached(ResourceView now);

    /** What to show while no snapshot is being read. */
    default String progress(ResourceView now) {
      return "Waiting.";
    }

    static Goal of(Predicate<ResourceView> seen, Predicate<ResourceView> reached) {
      return new Goal() {
        @Override
        public boolean isSeen(ResourceView now) {
          return seen.test(now);
        }

        @Override
        public boolean isReached(ResourceView now) {
          return reached.test(now);
        }
      };
    }
  }

  /** A wait that has ended short of its goal. */
  static final class Unreached extends Exception {
    private static final long serialVersionUID = 1L;

    private final boolean stopped;
    private final transient ResourceView last;

    Unreached(String why, boolean stopped, ResourceView last) {
      super(why, null, false, false);
      this.stopped = stopped;
      this.last = last;
    }

    /** Otherwise the outcome is still open. */
    boolean isFailure() {
      return stopped;
    }
  }

  Waiting(Resources resources, Kind kind, ResourceView resource) {
    this.resources = resources;
    this.kind = kind;
    this.resource = resource;
  }

  /** It waits without limit while the resource is getting on, and outlasts a service's restart. */
  ResourceView until(Goal goal) throws Unreached, InterruptedException {
    for (Instant lastWell = Instant.now(); ; Thread.sleep(EVERY.toMillis())) {
      Duration stalled = Duration.between(lastWell, Instant.now());
      ResourceView now = look(stalled).orElse(null);
      if (now == null) {
        continue;
      }
      boolean seen = goal.isSeen(now);
      if (seen && goal.isReached(now)) {
        return now;
      }
      boolean stopped = now.phase().equals(Phase.Stopped.name());
      boolean idle = List.of(Phase.Paused.name(), Phase.Retired.name()).contains(now.phase());
      if (seen && isGettingOn(now)) {
        lastWell = Instant.now();
      } else if (stalled.compareTo(HELD_UP) > 0 || ((stopped || idle) && seen)) {
        throw new Unreached(
            now.isReady()
                ? "It has not taken the request up, or has had another since."
                : now.diagnosis(),
            stopped && seen,
            now);
      }
      show(
          !seen
              ? "Asking."
              : resources
                  .progress(now)
                  .orElseGet(() -> now.isReady() ? goal.progress(now) : now.message()));
    }
  }

  /** Prints a line about the resource, and returns the status. */
  int say(int status, String what) {
    progress.line("");
    out.println(StatusTable.plain(resource.name() + ": " + what));
    return status;
  }

  /** The same with why a wait has ended, and the ways on. */
  int say(int status, String what, Unreached end) {
    progress.line("");
    print(
        StatusTable.withCommands(resource.name() + ": " + what + " " + end.getMessage(), end.last));
    return status;
  }

  void print(String lines) {
    out.print(lines);
    out.flush();
  }

  private Optional<ResourceView> look(Duration stalled) throws Unreached {
    Optional<ResourceView> now;
    try {
      now = resources.find(kind, resource.namespace(), resource.ownName());
    } catch (UserError e) {
      if (stalled.compareTo(HELD_UP) > 0) {
        throw new Unreached(String.valueOf(e.getMessage()), false, UNKNOWN);
      }
      show("The installation does not answer.");
      return Optional.empty();
    }
    if (now.isEmpty()) {
      throw new Unreached("It has been deleted.", true, UNKNOWN);
    }
    return now;
  }

  private void show(String state) {
    progress.line(StatusTable.plain(resource.name() + ": " + state));
  }

  private static boolean isGettingOn(ResourceView now) {
    return now.isReady() || List.of("Initializing", "Starting").contains(now.reason());
  }
}
