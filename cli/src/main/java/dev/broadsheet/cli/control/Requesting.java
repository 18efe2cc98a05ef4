package dev.broadsheet.cli.control;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.cli.status.Figures;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.resources.Phase;
import dev.broadsheet.resources.RequestStatus;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.runtime.folder.ResourceEdit;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The requests that a command makes of one resource. Each is made at once, and returns what waits
 * for its result, so that several resources can work at the same time.
 */
public final class Requesting {
  public static final int FAILED = 1;
  public static final int UNKNOWN = 2;

  /** How long an earlier request is given to be taken up. */
  private static final Duration EARLIER = Duration.ofSeconds(15);

  private final Resources resources;
  private final Kind kind;
  private final ResourceView resource;
  private final boolean waits;
  private final Waiting waiting;

  /** Waits, prints the outcome, and returns the exit status. */
  @FunctionalInterface
  public interface Outcome {
    int await() throws InterruptedException;
  }

  /** Waits, and prints the outcome if it is reached. */
  @FunctionalInterface
  private interface Result {
    int await() throws Waiting.Unreached, InterruptedException;
  }

  /** Takes whether to wait for results, or only until a request has been accepted. */
  public Requesting(Resources resources, Kind kind, ResourceView resource, boolean waits) {
    this.resources = resources;
    this.kind = kind;
    this.resource = resource;
    this.waits = waits;
    this.waiting = new Waiting(resources, kind, resource);
  }

  public Outcome pause(boolean paused) {
    Predicate<ResourceView> accepted = it -> it.spec(ResourceEdit.PAUSED).asBoolean() == paused;
    // Even if it is so already, since an earlier request for the opposite may still be waiting.
    resources.pause(kind, resource, paused);
    Predicate<ResourceView> seen =
        accepted.and(it -> it.status("observedGeneration").asLong() >= it.generation());
    return paused
        ? outcome(
            accepted,
            "not paused.",
            () ->
                reach(
                    Waiting.Goal.of(seen, it -> it.phase().equals(Phase.Paused.name())), "paused."))
        : outcome(
            accepted, "resumed, but not replicating.", () -> reach(new CaughtUp(seen), "resumed."));
  }

  public Outcome retry() {
    String value = fresh(null);
    return annotate(
        Requests.RETRY,
        value,
        "still not replicating.",
        () -> reach(new CaughtUp(sees(Requests.RETRY, value)), "replicating."));
  }

  public Outcome sync() {
    String value = fresh(null);
    Waiting.Goal goal =
        kind == Kind.Publication
            ? Waiting.Goal.of(
                sees(Requests.SYNC, value), it -> it.status("synced").asText().equals(value))
            : new CaughtUp(sees(Requests.SYNC, value), takes(Requests.SYNC, value));
    return annotate(
        Requests.SYNC,
        value,
        "not in sync.",
        () ->
            reach(
                goal,
                kind == Kind.Publication
                    ? "all that was committed before has been stored."
                    : "all that had been stored has been applied."));
  }

  /** Takes the new value of the annotation, or null to remove it. */
  public Outcome skip(@Nullable String value) {
    if (value == null) {
      resources.annotate(kind, resource, Requests.SKIP, null);
      Predicate<ResourceView> gone =
          it ->
              !it.status("requests")
                  .findValuesAsText("name")
                  .contains(Requests.verb(Requests.SKIP));
      return outcome(
          gone,
          "not replicating.",
          () -> reach(new CaughtUp(gone), "nothing is skipped any more."));
    }
    return annotate(
        Requests.SKIP,
        value,
        "not replicating.",
        () -> reach(new CaughtUp(sees(Requests.SKIP, value)), "replicating."));
  }

  public Outcome reinitialize(@Nullable TableName table) {
    String value = fresh(table);
    Waiting.Goal goal =
        Waiting.Goal.of(
            sees(Requests.REINITIALIZE, value),
            takes(Requests.REINITIALIZE, value).and(ResourceView::isReady));
    return annotate(
        Requests.REINITIALIZE,
        value,
        "not reinitialized.",
        () -> copied(waiting.until(goal), table));
  }

  private int copied(ResourceView ended, @Nullable TableName table) {
    return ended.notices().stream()
        .filter(it -> it.startsWith(table + " was not copied"))
        .findFirst()
        .map(it -> waiting.say(FAILED, it))
        .orElseGet(
            () ->
                waiting.say(
                    0, (table == null ? "every table" : table) + " has been copied again."));
  }

  public Outcome repair(@Nullable TableName table) {
    String value = fresh(table);
    return annotate(Requests.REPAIR, value, "not repaired.", () -> repaired(value));
  }

  /** For a request that it cannot take. */
  public Outcome refused(String why) {
    return () -> waiting.say(UNKNOWN, "not asked. " + why);
  }

  /** A value that no annotation has had. Takes the table that it is limited to. */
  public static String fresh(@Nullable TableName table) {
    return (table == null ? "" : table + "@") + System.currentTimeMillis();
  }

  private int repaired(String value) throws Waiting.Unreached, InterruptedException {
    JsonNode result =
        waiting.until(new Validating.Compared(Requests.REPAIR, value)).status("validation");
    if (!result.path("result").asText().equals("Match")) {
      return waiting.say(FAILED, "not repaired. " + result.path("message").asText());
    }
    waiting.say(
        0,
        "rows corrected: "
            + Figures.count(result.path("repairedRows"))
            + ", of "
            + Figures.count(result.path("comparedRows"))
            + " on the publisher.");
    waiting.print(Validating.sample(result));
    try {
      waiting.until(new CaughtUp(any -> true));
      return 0;
    } catch (Waiting.Unreached e) {
      return waiting.say(e.isFailure() ? FAILED : UNKNOWN, "repaired, but not replicating.", e);
    }
  }

  /**
   * An annotation has one value, so a request for another table would cancel one that still waits.
   */
  public void requireEarlierTaken(String annotation, @Nullable TableName table)
      throws InterruptedException {
    String earlier = resources.annotation(kind, resource, annotation).orElse(null);
    if (earlier == null || table == null || Requests.table(earlier).equals(Optional.of(table))) {
      return;
    }
    ResourceView now = resource;
    for (Instant end = Instant.now().plus(EARLIER);
        !takes(annotation, earlier).test(now);
        now = resources.again(kind, now)) {
      if (Instant.now().isAfter(end) || now.phase().equals(Phase.Paused.name())) {
        throw new UserError(
            resource.name()
                + " has yet to take up an earlier "
                + Requests.verb(annotation)
                + " of "
                + Requests.table(earlier).map(TableName::toString).orElse("every table")
                + ", which this would cancel. Run this again once it has.");
      }
      Thread.sleep(250);
    }
  }

  private Outcome annotate(String annotation, String value, String unreached, Result result) {
    resources.annotate(kind, resource, annotation, value);
    return outcome(it -> it.request(annotation, value).isPresent(), unreached, result);
  }

  private Outcome outcome(Predicate<ResourceView> accepted, String unreached, Result result) {
    return () -> {
      try {
        return waits
            ? result.await()
            : reach(Waiting.Goal.of(accepted, any -> true), "the request has been accepted.");
      } catch (Waiting.Unreached e) {
        return e.isFailure() && waits
            ? waiting.say(FAILED, unreached, e)
            : waiting.say(UNKNOWN, "the request stands, and has had no result yet.", e);
      }
    };
  }

  private int reach(Waiting.Goal goal, String reached)
      throws Waiting.Unreached, InterruptedException {
    waiting.until(goal);
    return waiting.say(0, reached);
  }

  private static Predicate<ResourceView> sees(String annotation, String value) {
    return it ->
        it.request(annotation, value)
            .filter(state -> state != RequestStatus.State.Accepted)
            .isPresent();
  }

  private static Predicate<ResourceView> takes(String annotation, String value) {
    return it -> it.request(annotation, value).equals(Optional.of(RequestStatus.State.Taken));
  }
}
