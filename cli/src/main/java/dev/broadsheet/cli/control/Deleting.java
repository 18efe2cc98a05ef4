package dev.broadsheet.cli.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.cli.status.Screen;
import dev.broadsheet.cli.status.StatusTable;
import dev.broadsheet.protocol.catalog.Kind;
import java.io.PrintWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** One deletion, from the request until the resource is gone. */
public final class Deleting {
  /** How long a request may go unnoticed, or a fault stand that may yet pass. */
  private static final Duration TIMEOUT = Duration.ofSeconds(15);

  /** How long a clean-up is waited for. That of a silent site takes half a minute. */
  private static final Duration LONGEST = Duration.ofMinutes(2);

  private final Resources resources;
  private final Kind kind;
  private final boolean abandon;
  private final Screen progress = new Screen(new PrintWriter(System.err, true, UTF_8));

  public Deleting(Resources resources, Kind kind, boolean abandon) {
    this.resources = resources;
    this.kind = kind;
    this.abandon = abandon;
  }

  public void delete(String name) throws InterruptedException {
    ResourceView named = resources.named(kind, name);
    try {
      for (UUID uid : resources.delete(kind, named, abandon)) {
        await(named, uid);
      }
    } finally {
      progress.line("");
    }
    System.out.println(
        StatusTable.plain(
            kind
                + " "
                + named.name()
                + (resources.find(kind, named.namespace(), named.ownName()).isPresent()
                    ? ": the earlier one is deleted, and the one in the folder runs on."
                    : ": deleted.")));
  }

  private void await(ResourceView named, UUID uid) throws InterruptedException {
    Instant began = Instant.now();
    for (Instant lastWell = began; ; Thread.sleep(250)) {
      ResourceView now =
          resources.all(kind, named.namespace(), named.ownName()).stream()
              .filter(it -> it.uid().equals(Optional.of(uid)))
              .findFirst()
              .orElse(null);
      if (now == null) {
        return;
      }
      boolean failing =
          List.of("Stopped", "Retrying").contains(now.phase())
              && !now.reason().equals("NotReporting");
      lastWell = now.isBeingDeleted() && !failing ? Instant.now() : lastWell;
      if (Instant.now().isAfter(lastWell.plus(TIMEOUT))
          || Instant.now().isAfter(began.plus(LONGEST))) {
        throw new UserError(now.isBeingDeleted() ? unfinished(now) : untaken(now));
      }
      progress.line(
          StatusTable.plain(
              now.name()
                  + ": "
                  + (now.isBeingDeleted() && !now.message().isEmpty()
                      ? now.message()
                      : "Asking.")));
    }
  }

  private String unfinished(ResourceView resource) {
    return "the deletion of "
        + resource.name()
        + " has not ended, and goes on by itself. "
        + resource.diagnosis()
        + (abandon ? "" : " To end it regardless, run this again with --abandon.");
  }

  private String untaken(ResourceView resource) {
    List<String> problems = resources.api().problems();
    return resource.name()
        + " was not deleted. "
        + (problems.isEmpty()
            ? resource.diagnosis()
            : "Fix this first, since a file that cannot be read keeps its resources: "
                + String.join(" ", problems));
  }
}
