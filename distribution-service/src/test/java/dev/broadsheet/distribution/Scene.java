package dev.broadsheet.distribution;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.broadsheet.distribution.status.CommitTimes;
import dev.broadsheet.distribution.status.Reports;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.RemedyCommands;
import dev.broadsheet.protocol.catalog.Expiry;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.protocol.progress.Progress;
import dev.broadsheet.protocol.progress.Report;
import dev.broadsheet.protocol.progress.SnapshotRequest;
import dev.broadsheet.protocol.progress.TableReport;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.resources.SecretRef;
import dev.broadsheet.resources.SubscriptionSpec;
import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.spec.Declarations;
import dev.broadsheet.runtime.spec.Declared;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** One publication with one subscription, whose agents say whatever a test tells them to. */
public final class Scene implements Reports {
  public static final Instant NOW = Instant.parse("2031-01-01T00:00:00Z");
  public static final RemedyCommands COMMANDS =
      RemedyCommands.of("/opt/b/broadsheet", " --port 9", "/etc/b");
  public static final PublicationEntry PUBLICATION =
      new PublicationEntry(
          new Meta(UUID.randomUUID(), "default", "p", 1, false, false),
          new PublicationSpec(
              new SecretRef("s"),
              null,
              null,
              List.of(new PublicationSpec.Article("a", "b")),
              PublicationSpec.Type.Transactional,
              null,
              null,
              false,
              null,
              null,
              null,
              null),
          null,
          Map.of(),
          Requests.NONE,
          null,
          Set.of());
  public static final SubscriptionEntry SUBSCRIPTION =
      new SubscriptionEntry(
          new Meta(UUID.randomUUID(), "default", "s", 1, false, false),
          spec(Map.of()),
          PUBLICATION.meta().uid(),
          0,
          null,
          Requests.NONE,
          Expiry.NONE,
          false);
  public static final CatalogView CATALOG =
      new CatalogView(
          Map.of(PUBLICATION.meta().uid(), PUBLICATION),
          Map.of(SUBSCRIPTION.meta().uid(), SUBSCRIPTION));
  public static final Declarations DECLARED =
      new Declarations(
          List.of(new Declared<>("default", "p", PUBLICATION.spec(), null)),
          List.of(new Declared<>("default", "s", SUBSCRIPTION.spec(), null)),
          List.of());

  private final Map<String, Report> reports = new HashMap<>();
  private final CommitTimes times = new CommitTimes();
  private SnapshotRequest request;
  private TableReport tables;

  /** Takes the fields that the subscription has besides those that it must. */
  public static SubscriptionSpec spec(Map<String, ?> fields) {
    Map<String, Object> all = new HashMap<>(fields);
    all.putAll(Map.of("publication", "p", "subscriber", new SecretRef("s")));
    return new ObjectMapper().convertValue(all, SubscriptionSpec.class);
  }

  public void say(Agent agent, Report.Activity activity, Fault fault, Progress progress) {
    if (progress != null && agent == Agent.APPLY) {
      ask(progress.initializing());
    } else if (progress != null && agent == Agent.DISTRIBUTION) {
      times.add(progress);
    }
    UUID uid = (agent == Agent.APPLY ? SUBSCRIPTION.meta() : PUBLICATION.meta()).uid();
    reports.put(
        Report.key(agent, uid),
        new Report(
            agent, uid, 1, NOW, activity, NOW, fault, null, null, List.of(), progress, null, null,
            null, null));
  }

  /** The subscription asks for the shared snapshot, or no longer does. */
  public void ask(boolean shared) {
    request = new SnapshotRequest(SUBSCRIPTION.meta().uid(), shared, Map.of());
  }

  @Override
  public Optional<SnapshotRequest> request(UUID subscription) {
    return Optional.ofNullable(request).filter(it -> it.uid().equals(subscription));
  }

  @Override
  public Optional<Instant> committedAfter(UUID publication, long command) {
    return times.after(command);
  }

  public void list(List<TableReport.Line> lines) {
    tables = TableReport.of(SUBSCRIPTION.meta().uid(), lines);
  }

  @Override
  public Optional<TableReport> tables(UUID subscription) {
    return Optional.ofNullable(tables);
  }

  public void say(Report report) {
    reports.put(Report.key(report.agent(), report.uid()), report);
  }

  /** Progress whose offset is its number of commands, reached with 50 ms of latency. */
  public static Progress at(long commands, int secondsAgo, boolean initializing) {
    return new Progress(
        new Position("1"),
        commands,
        commands,
        NOW.minusSeconds(secondsAgo),
        0.05,
        0.02,
        initializing,
        null,
        Progress.Upkeep.NONE);
  }

  @Override
  public Optional<Report> latest(Agent agent, UUID uid) {
    return Optional.ofNullable(reports.get(Report.key(agent, uid)));
  }
}
