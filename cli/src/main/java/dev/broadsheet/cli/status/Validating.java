package dev.broadsheet.cli.status;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.runtime.folder.RequestFile;
import dev.broadsheet.runtime.folder.ValidationRequest;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;

/** One validation, from the request to its report. Its methods return an exit status. */
public final class Validating {
  public static final int DIFFERS = 1;
  public static final int UNKNOWN = 2;

  /** How long a request may go unnoticed, or its subscription be out of reach. */
  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  private final ApiClient api;
  private final String name;
  private final JsonNode metadata;
  private final PrintWriter out = new PrintWriter(System.out, true, UTF_8);
  private final Screen progress = new Screen(new PrintWriter(System.err, true, UTF_8));

  public Validating(ApiClient api, ResourceView subscription) {
    this.api = api;
    this.name = subscription.name();
    this.metadata = subscription.json().path("metadata");
  }

  /** The API only reads, so the request goes through the folder. */
  public int ask(String value) throws IOException, InterruptedException {
    String namespace = metadata.path("namespace").asText();
    String own = metadata.path("name").asText();
    Path folder =
        api.requestFolder(
            "run kubectl -n "
                + namespace
                + " annotate --overwrite bsub/"
                + own
                + " '"
                + Requests.VALIDATE
                + "="
                + value
                + "', and then broadsheet validate "
                + name
                + " --request '"
                + value
                + "'.");
    try (RequestFile request = new ValidationRequest(namespace, own, value).writeTo(folder)) {
      return await(value, List.of(request));
    }
  }

  /** Takes the files to keep fresh meanwhile. */
  public int await(String value, List<RequestFile> files) throws IOException, InterruptedException {
    for (Instant deadline = Instant.now().plus(TIMEOUT); ; Thread.sleep(500)) {
      for (RequestFile file : files) {
        file.touch();
      }
      ResourceView now = api.subscription(name);
      JsonNode validation = now.status("validation");
      boolean taken = validation.path("request").asText().equals(value);
      if (taken && !validation.path("result").asText().equals("Running")) {
        return report(validation);
      }
      deadline = taken && !now.phase().equals("Retrying") ? Instant.now().plus(TIMEOUT) : deadline;
      if (List.of("Paused", "Stopped").contains(now.phase()) || Instant.now().isAfter(deadline)) {
        return say(
            UNKNOWN,
            "not validated. "
                + (now.isReady()
                    ? "It has not taken the request up, or has had another since."
                    : now.reason() + ": " + now.message()));
      }
      progress.line(
          StatusTable.plain(
              name
                  + ": "
                  + api.progress().stream()
                      .filter(it -> it.isOf(now))
                      .map(PassView::bar)
                      .findFirst()
                      .orElse(
                          now.isReady() ? "Waiting for the publisher's rows." : now.message())));
    }
  }

  private int report(JsonNode validation) {
    String compared = StatusTable.count(validation.path("comparedRows"));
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
            + StatusTable.count(validation.path("differingRows"))
            + ", of "
            + compared
            + " on the publisher. To correct them, annotate it with "
            + Requests.REPAIR
            + ".");
    validation
        .path("sample")
        .forEach(
            it ->
                out.println(
                    StatusTable.plain(
                        String.format(
                            Locale.ROOT,
                            "  %-10s%s %s",
                            it.path("kind").asText(),
                            it.path("table").asText(),
                            it.path("key").asText()))));
    return DIFFERS;
  }

  /** Prints a line about the subscription, and returns the status. */
  public int say(int status, String what) {
    progress.line("");
    out.println(StatusTable.plain(name + ": " + what));
    return status;
  }
}
