package dev.broadsheet.cli.control;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.cli.status.Figures;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.cli.status.StatusTable;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.resources.RequestStatus;
import dev.broadsheet.resources.Requests;
import java.util.Locale;
import java.util.Optional;

/** One validation, from the request to its report. Its methods return an exit status. */
public final class Validating {
  public static final int DIFFERS = 1;
  public static final int UNKNOWN = 2;

  private final Resources resources;
  private final ResourceView subscription;
  private final Waiting waiting;

  /** The end of the validation or repair that an annotation asks for. */
  record Compared(String annotation, String value) implements Waiting.Goal {
    @Override
    public boolean isSeen(ResourceView now) {
      return now.request(annotation, value).equals(Optional.of(RequestStatus.State.Seen))
          || now.status("validation").path("request").asText().equals(value);
    }

    @Override
    public boolean isReached(ResourceView now) {
      JsonNode validation = now.status("validation");
      return validation.path("request").asText().equals(value)
          && !validation.path("result").asText().equals("Running");
    }

    @Override
    public String progress(ResourceView now) {
      JsonNode validation = now.status("validation");
      return validation.path("request").asText().equals(value) && validation.has("message")
          ? validation.path("message").asText()
          : "Waiting for the publisher's rows.";
    }
  }

  public Validating(Resources resources, ResourceView subscription) {
    this.resources = resources;
    this.subscription = subscription;
    this.waiting = new Waiting(resources, Kind.Subscription, subscription);
  }

  public int ask(String value) throws InterruptedException {
    resources.annotate(Kind.Subscription, subscription, Requests.VALIDATE, value);
    return await(value);
  }

  public int await(String value) throws InterruptedException {
    try {
      return report(waiting.until(new Compared(Requests.VALIDATE, value)));
    } catch (Waiting.Unreached e) {
      return waiting.say(UNKNOWN, "not validated.", e);
    }
  }

  /** A line for each row that a validation or a repair has named, and one for the rest. */
  static String sample(JsonNode validation) {
    JsonNode sample = validation.path("sample");
    long more =
        validation.path("differingRows").asLong()
            + validation.path("repairedRows").asLong()
            - sample.size();
    return sample
            .valueStream()
            .map(
                it ->
                    StatusTable.plain(
                            String.format(
                                Locale.ROOT,
                                "  %-10s%s %s",
                                it.path("kind").asText(),
                                it.path("table").asText(),
                                it.path("key").asText()))
                        + "\n")
            .collect(joining())
        + (more > 0 ? "  And " + Figures.count(more) + " more.\n" : "");
  }

  private int report(ResourceView ended) {
    JsonNode validation = ended.status("validation");
    String compared = Figures.count(validation.path("comparedRows"));
    String result = validation.path("result").asText();
    if (result.equals("Match")) {
      return say(0, "all " + compared + " rows match.");
    }
    if (!result.equals("Mismatch")) {
      say(UNKNOWN, "not validated. " + validation.path("message").asText());
    }
    if (validation.path("differingRows").asLong() == 0) {
      return UNKNOWN;
    }
    say(
        DIFFERS,
        "rows differ: "
            + Figures.count(validation.path("differingRows"))
            + ", of "
            + compared
            + " on the publisher.");
    waiting.print(sample(validation) + StatusTable.withCommands("To correct them:", ended));
    return DIFFERS;
  }

  /** Prints a line about the subscription, and returns the status. */
  public int say(int status, String what) {
    return waiting.say(status, what);
  }
}
