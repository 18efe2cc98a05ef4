package dev.broadsheet.cli.cutover;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.cli.control.Resources;
import dev.broadsheet.cli.control.Validating;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.cli.status.Figures;
import dev.broadsheet.cli.status.ResourceView;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/**
 * Has every row compared, before the writers stop. Its request's value stands for all that would
 * make its result out of date.
 */
record FullValidation(Resources resources, Output out) {
  private static final String PREFIX = "cutover-";

  /** A smaller one takes only seconds, and is simply made again. */
  private static final long MANY_ROWS = 500_000;

  private static final Duration FRESH = Duration.ofHours(1);

  /** Changes when a command is skipped or overwrites a row, and when either resource is edited. */
  static String basis(ResourceView subscription, ResourceView publication) {
    String all =
        List.of(
                subscription.status("conflicts").asLong(),
                subscription.json().path("spec"),
                publication.json().path("spec"))
            .toString();
    return UUID.nameUUIDFromBytes(all.getBytes(UTF_8)).toString().substring(0, 8);
  }

  /** Throws unless all match. */
  void run(ResourceView subscription, ResourceView publication) throws InterruptedException {
    String stem = PREFIX + basis(subscription, publication) + "-";
    JsonNode last = subscription.status("validation");
    String request = last.path("request").asText();
    String result = request.startsWith(stem) ? last.path("result").asText() : "";
    if (result.equals("Match")
        && last.path("comparedRows").asLong() >= MANY_ROWS
        && Instant.parse(last.path("finishedAt").asText()).plus(FRESH).isAfter(Instant.now())) {
      out.say(
          subscription.name()
              + ": all "
              + Figures.count(last.path("comparedRows"))
              + " rows matched at "
              + last.path("finishedAt").asText()
              + ", and are not compared again.");
      return;
    }
    Validating validating = new Validating(resources, subscription);
    if ((result.equals("Running")
            ? validating.await(request)
            : validating.ask(stem + System.currentTimeMillis()))
        != 0) {
      throw new UserError("the subscriber has not been found to match, so nothing is cut over.");
    }
  }
}
