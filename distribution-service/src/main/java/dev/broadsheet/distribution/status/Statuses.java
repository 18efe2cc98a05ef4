package dev.broadsheet.distribution.status;

import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.fault.RemedyCommands;
import dev.broadsheet.protocol.catalog.CatalogEntry;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.protocol.progress.Progress;
import dev.broadsheet.protocol.progress.Report;
import dev.broadsheet.protocol.progress.Synced;
import dev.broadsheet.resources.Phase;
import dev.broadsheet.resources.Publication;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.resources.PublicationStatus;
import dev.broadsheet.resources.Subscription;
import dev.broadsheet.resources.SubscriptionSpec;
import dev.broadsheet.resources.SubscriptionStatus;
import dev.broadsheet.resources.TableState;
import dev.broadsheet.resources.TableStatus;
import dev.broadsheet.resources.TableSummary;
import dev.broadsheet.resources.Trend;
import dev.broadsheet.resources.Validation;
import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.spec.Declarations;
import dev.broadsheet.runtime.spec.Declared;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every resource with its status, at one moment.
 *
 * @param withValues whether messages may quote keys and values
 * @param outage why Kafka is down, if that is known
 * @param commands the installation's, for remedies
 */
public record Statuses(
    CatalogView catalog,
    Declarations declared,
    Reports reports,
    Instant now,
    boolean withValues,
    @Nullable Fault outage,
    RemedyCommands commands) {

  public Statuses {
    declared = declared.checkedAgainst(catalog);
    commands = withValues ? commands : commands.withoutPaths();
  }

  public List<Publication> publications() {
    List<Publication> all = new ArrayList<>();
    for (PublicationEntry entry : catalog.publications().values()) {
      all.add(publication(metadata(entry.meta()), entry.spec(), status(entry)));
    }
    for (Declared<PublicationSpec> it :
        unaccepted().among(Kind.Publication, declared.publications())) {
      Health health = explained(unaccepted().health(Kind.Publication, it));
      RemedyCommands own = commands.ofPublication(it.namespace(), it.name());
      all.add(
          publication(
              metadata(it),
              it.spec(),
              PublicationStatus.unaccepted(
                  health.phase(),
                  health.conditions(generation(it), own),
                  generation(it),
                  own.listedIn(health.remedy()))));
    }
    return sorted(all);
  }

  public List<Subscription> subscriptions() {
    List<Subscription> all = new ArrayList<>();
    for (SubscriptionEntry entry : catalog.subscriptions().values()) {
      all.add(subscription(metadata(entry.meta()), entry.spec(), status(entry)));
    }
    for (Declared<SubscriptionSpec> it :
        unaccepted().among(Kind.Subscription, declared.subscriptions())) {
      Health health = explained(unaccepted().health(Kind.Subscription, it));
      RemedyCommands own = commands.ofSubscription(it.namespace(), it.name(), "PUBLICATION");
      all.add(
          subscription(
              metadata(it),
              it.spec(),
              SubscriptionStatus.unaccepted(
                  health.phase(),
                  health.conditions(generation(it), own),
                  generation(it),
                  own.listedIn(health.remedy()))));
    }
    return sorted(all);
  }

  private PublicationStatus status(PublicationEntry entry) {
    Meta meta = entry.meta();
    Health health = health(entry);
    RemedyCommands own = entry.commands(commands);
    Optional<Report> capture = reports.latest(Agent.CAPTURE, meta.uid());
    return new PublicationStatus(
        health.phase(),
        health.conditions(meta.generation(), own),
        capture.map(Report::generation).orElse(0L),
        capture.map(Report::progress).map(it -> it.position().text()).orElse(null),
        stored(entry).map(Progress::commands).orElse(null),
        capture
            .map(Report::progress)
            .map(Progress::retainedUntil)
            .map(until -> Math.max(0, Duration.between(now, until).toSeconds()))
            .orElse(null),
        Stream.of(
                notices(Kind.Publication, meta, capture),
                reports
                    .latest(Agent.DISTRIBUTION, meta.uid())
                    .map(Report::notices)
                    .orElse(List.of()),
                entry.requests().skippedRows().notices())
            .flatMap(List::stream)
            .map(own::fill)
            .toList(),
        synced(entry, stored(entry)).orElse(null),
        RequestStates.of(entry, capture, withValues),
        own.listedIn(health.remedy()));
  }

  Health health(CatalogEntry entry) {
    return entry instanceof PublicationEntry publication
        ? explained(diagnosis().of(publication))
            .despite(refusal(declared.publications(), entry.meta()), now)
        : explained(diagnosis().of((SubscriptionEntry) entry))
            .despite(refusal(declared.subscriptions(), entry.meta()), now);
  }

  private SubscriptionStatus status(SubscriptionEntry entry) {
    Meta meta = entry.meta();
    Health health = health(entry);
    RemedyCommands own = entry.commands(commands);
    Optional<Forecast> forecast =
        reports
            .forecast(meta.uid())
            .filter(it -> it.trend() == Trend.FallingBehind || health.isApplying());
    Optional<Report> apply = reports.latest(Agent.APPLY, meta.uid());
    Optional<Progress> applied = applied(entry);
    Optional<Progress> stored = catalog.publicationOf(entry).flatMap(this::stored);
    Optional<Long> behind =
        applied.flatMap(done -> stored.map(all -> Math.max(0, all.commands() - done.commands())));
    Optional<Progress.Upkeep> upkeep = apply.map(Report::progress).map(Progress::upkeep);
    boolean differs =
        upkeep.map(Progress.Upkeep::validation).filter(it -> it.differingRows() > 0).isPresent()
            || reports.tables(meta.uid()).filter(it -> it.differing() > 0).isPresent();
    Optional<Instant> expires =
        Optional.ofNullable(entry.expiry().at()).map(it -> it.truncatedTo(ChronoUnit.SECONDS));
    List<String> notices = new ArrayList<>(notices(Kind.Subscription, meta, apply));
    catalog
        .publicationOf(entry)
        .ifPresent(it -> notices.addAll(it.requests().skippedRows().notices()));
    expires
        .filter(unused -> !entry.expiry().passed())
        .ifPresent(
            at ->
                notices.add(
                    "It has long been behind, and expires at " + at + " unless it moves on."));
    behind
        .filter(it -> it > 0 && health.phase() == Phase.Retired)
        .ifPresent(
            any ->
                notices.add(
                    "The publisher has had changes since the cut-over, which are not applied. Unless a fall-back made them, a writer still uses it."));
    return new SubscriptionStatus(
        health.phase(),
        health.conditions(meta.generation(), own),
        apply.map(Report::generation).orElse(0L),
        applied.map(it -> it.position().text()).orElse(null),
        latency(entry).orElse(null),
        applied.map(Progress::commands).orElse(null),
        behind.orElse(null),
        notices.stream().map(own::fill).toList(),
        upkeep.map(Progress.Upkeep::conflicts).orElse(null),
        upkeep.map(Progress.Upkeep::deletedRows).orElse(null),
        upkeep.map(Progress.Upkeep::overwrittenRows).orElse(null),
        expires.map(Instant::toString).orElse(null),
        upkeep
            .map(Progress.Upkeep::validation)
            .map(it -> withValues ? it : it.withoutKeys())
            .map(it -> explained(it, entry))
            .orElse(null),
        reports
            .tables(meta.uid())
            .map(it -> TableSummary.of(it.counts(), it.differing(), tables(entry)))
            .orElse(null),
        catalog
            .publicationOf(entry)
            .flatMap(it -> synced(it, applied))
            .filter(any -> health.isReady())
            .orElse(null),
        RequestStates.of(entry, apply, withValues),
        own.listedIn(health.remedy() + (differs ? Remedies.REPAIR_ALL : "")),
        forecast.map(Forecast::trend).orElse(null),
        forecast.map(Forecast::seconds).orElse(null));
  }

  /** A validation leaves its subscription Ready, so it has to say itself what it waits for. */
  private Validation explained(Validation validation, SubscriptionEntry entry) {
    return catalog
        .publicationOf(entry)
        .filter(any -> validation.result() == Validation.Result.Running)
        .flatMap(it -> diagnosis().snapshotTrouble(entry, it))
        .map(Health::message)
        .or(() -> Optional.ofNullable(validation.message()))
        .map(it -> validation.saying(entry.commands(commands).fill(it)))
        .orElse(validation);
  }

  private Optional<String> synced(PublicationEntry publication, Optional<Progress> agent) {
    return reports
        .latest(Agent.CAPTURE, publication.meta().uid())
        .map(Report::synced)
        .filter(it -> agent.filter(it::isReachedBy).isPresent())
        .map(Synced::request);
  }

  /** A subscription's tables, the worst first. */
  public Stream<TableStatus> tables(SubscriptionEntry entry) {
    boolean moves =
        reports
            .latest(Agent.APPLY, entry.meta().uid())
            .filter(
                it ->
                    it.isFresh(now)
                        && (it.activity() == Report.Activity.RUNNING
                            || it.activity() == Report.Activity.INITIALIZING))
            .isPresent();
    Double latency = latency(entry).orElse(null);
    return reports.tables(entry.meta().uid()).stream()
        .flatMap(it -> it.tables().stream())
        .map(
            it ->
                new TableStatus(
                    it.table(),
                    it.state(),
                    it.rowsCopied(),
                    it.rowsExpected(),
                    it.asOf() != null
                        ? Double.valueOf(Latencies.age(it.asOf(), now))
                        : it.state() == TableState.Streaming || it.state() == TableState.CatchingUp
                            ? latency
                            : null,
                    moves ? it.activity() : it.activity().at(0)));
  }

  /** Of the tables that are streaming. */
  Optional<Double> latency(SubscriptionEntry entry) {
    Optional<PublicationEntry> publication = catalog.publicationOf(entry);
    return applied(entry)
        .filter(any -> !reports.isRetired(entry.meta().uid()))
        .map(
            done ->
                Latencies.total(
                    done,
                    publication.flatMap(this::stored),
                    publication.flatMap(
                        it -> reports.committedAfter(it.meta().uid(), done.commands())),
                    now));
  }

  /** Before its first frame a subscription has no place among the commands. */
  Optional<Progress> applied(SubscriptionEntry entry) {
    return reports
        .latest(Agent.APPLY, entry.meta().uid())
        .map(Report::progress)
        .filter(it -> !it.initializing() && !it.position().equals(Position.START));
  }

  private Unaccepted unaccepted() {
    return new Unaccepted(catalog, now);
  }

  private Diagnosis diagnosis() {
    return new Diagnosis(catalog, reports, now, withValues);
  }

  Optional<Progress> stored(PublicationEntry entry) {
    return reports.latest(Agent.DISTRIBUTION, entry.meta().uid()).map(Report::progress);
  }

  private static <S> @Nullable Fault refusal(List<Declared<S>> declared, Meta meta) {
    return declared.stream()
        .filter(it -> it.is(meta))
        .findFirst()
        .map(Declared::fault)
        .orElse(null);
  }

  private List<String> notices(Kind kind, Meta meta, Optional<Report> report) {
    return Stream.concat(
            Stream.ofNullable(catalog.absences().get(meta.uid())).map(it -> it.notice(kind, meta)),
            report.stream().flatMap(it -> it.notices().stream()))
        .toList();
  }

  /** Whatever waits or retries while Kafka is down does so for that reason. */
  private Health explained(Health health) {
    return outage != null && (health.phase() == Phase.Retrying || health.phase() == Phase.Pending)
        ? Health.of(outage, withValues, health.since())
        : health;
  }

  private static ObjectMeta metadata(Meta meta) {
    return new ObjectMetaBuilder()
        .withNamespace(meta.namespace())
        .withName(meta.name())
        .withUid(meta.uid().toString())
        .withGeneration(meta.generation())
        .withDeletionGracePeriodSeconds(meta.deleting() ? Long.valueOf(0) : null)
        .build();
  }

  private static ObjectMeta metadata(Declared<?> resource) {
    return new ObjectMetaBuilder()
        .withNamespace(resource.namespace())
        .withName(resource.name())
        .withUid(resource.stored() == null ? null : resource.stored().uid().toString())
        .build();
  }

  private static long generation(Declared<?> resource) {
    return resource.stored() == null ? 0 : resource.stored().generation();
  }

  private static Publication publication(
      ObjectMeta metadata, @Nullable PublicationSpec spec, PublicationStatus status) {
    Publication resource = new Publication();
    resource.setMetadata(metadata);
    resource.setSpec(spec);
    resource.setStatus(status);
    return resource;
  }

  private static Subscription subscription(
      ObjectMeta metadata, @Nullable SubscriptionSpec spec, SubscriptionStatus status) {
    Subscription resource = new Subscription();
    resource.setMetadata(metadata);
    resource.setSpec(spec);
    resource.setStatus(status);
    return resource;
  }

  private static <R extends HasMetadata> List<R> sorted(List<R> resources) {
    resources.sort(
        Comparator.comparing((R it) -> it.getMetadata().getNamespace())
            .thenComparing(it -> it.getMetadata().getName()));
    return resources;
  }
}
