package dev.broadsheet.distribution.status;

import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.resources.Phase;
import dev.broadsheet.resources.Publication;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.resources.PublicationStatus;
import dev.broadsheet.resources.Subscription;
import dev.broadsheet.resources.SubscriptionSpec;
import dev.broadsheet.resources.SubscriptionStatus;
import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.catalog.Meta;
import dev.broadsheet.runtime.catalog.PublicationEntry;
import dev.broadsheet.runtime.catalog.SubscriptionEntry;
import dev.broadsheet.runtime.progress.Agent;
import dev.broadsheet.runtime.progress.Progress;
import dev.broadsheet.runtime.progress.Report;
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
 */
public record Statuses(
    CatalogView catalog, Declarations declared, Reports reports, Instant now, boolean withValues) {

  public List<Publication> publications() {
    List<Publication> all = new ArrayList<>();
    for (PublicationEntry entry : catalog.publications().values()) {
      all.add(publication(metadata(entry.meta()), entry.spec(), status(entry)));
    }
    for (Declared<PublicationSpec> it :
        unaccepted(
            declared.publications(),
            catalog.publications().values().stream().map(PublicationEntry::meta).toList())) {
      Health health = unaccepted(it);
      all.add(
          publication(
              metadata(it),
              it.spec(),
              new PublicationStatus(
                  health.phase(),
                  health.conditions(generation(it)),
                  generation(it),
                  null,
                  null,
                  null,
                  List.of())));
    }
    return sorted(all);
  }

  public List<Subscription> subscriptions() {
    List<Subscription> all = new ArrayList<>();
    for (SubscriptionEntry entry : catalog.subscriptions().values()) {
      all.add(subscription(metadata(entry.meta()), entry.spec(), status(entry)));
    }
    for (Declared<SubscriptionSpec> it :
        unaccepted(
            declared.subscriptions(),
            catalog.subscriptions().values().stream().map(SubscriptionEntry::meta).toList())) {
      Health health = unaccepted(it);
      all.add(
          subscription(
              metadata(it),
              it.spec(),
              new SubscriptionStatus(
                  health.phase(),
                  health.conditions(generation(it)),
                  generation(it),
                  null,
                  null,
                  null,
                  null,
                  List.of(),
                  null,
                  null,
                  null,
                  null,
                  null)));
    }
    return sorted(all);
  }

  private PublicationStatus status(PublicationEntry entry) {
    Meta meta = entry.meta();
    Health health = diagnosis().of(entry).despite(refusal(declared.publications(), meta), now);
    Optional<Report> capture = reports.latest(Agent.CAPTURE, meta.uid());
    return new PublicationStatus(
        health.phase(),
        health.conditions(meta.generation()),
        capture.map(Report::generation).orElse(0L),
        capture.map(Report::progress).map(it -> it.position().text()).orElse(null),
        stored(entry).map(Progress::commands).orElse(null),
        capture
            .map(Report::progress)
            .map(Progress::retainedUntil)
            .map(until -> Math.max(0, Duration.between(now, until).toSeconds()))
            .orElse(null),
        Stream.concat(
                entry.requests().skippedRows().notices().stream(),
                capture.map(Report::notices).orElse(List.of()).stream())
            .toList());
  }

  private SubscriptionStatus status(SubscriptionEntry entry) {
    Meta meta = entry.meta();
    Health health = diagnosis().of(entry).despite(refusal(declared.subscriptions(), meta), now);
    Optional<Report> apply = reports.latest(Agent.APPLY, meta.uid());
    Optional<Progress> applied = applied(entry);
    Optional<Progress> stored = catalog.publicationOf(entry).flatMap(this::stored);
    Optional<Long> behind =
        applied.flatMap(done -> stored.map(all -> Math.max(0, all.commands() - done.commands())));
    Optional<Progress.Upkeep> upkeep = apply.map(Report::progress).map(Progress::upkeep);
    Optional<Instant> expires =
        Optional.ofNullable(entry.expiry().at()).map(it -> it.truncatedTo(ChronoUnit.SECONDS));
    List<String> notices = new ArrayList<>(apply.map(Report::notices).orElse(List.of()));
    catalog
        .publicationOf(entry)
        .ifPresent(it -> notices.addAll(it.requests().skippedRows().notices()));
    expires
        .filter(unused -> !entry.expiry().passed())
        .ifPresent(
            at ->
                notices.add(
                    "It has long been behind, and expires at " + at + " unless it moves on."));
    return new SubscriptionStatus(
        health.phase(),
        health.conditions(meta.generation()),
        apply.map(Report::generation).orElse(0L),
        applied.map(it -> it.position().text()).orElse(null),
        applied.map(done -> Latencies.total(done, stored, now)).orElse(null),
        applied.map(Progress::commands).orElse(null),
        behind.orElse(null),
        notices,
        upkeep.map(Progress.Upkeep::conflicts).orElse(null),
        upkeep.map(Progress.Upkeep::deletedRows).orElse(null),
        upkeep.map(Progress.Upkeep::overwrittenRows).orElse(null),
        expires.map(Instant::toString).orElse(null),
        upkeep
            .map(Progress.Upkeep::validation)
            .map(it -> withValues ? it : it.withoutKeys())
            .orElse(null));
  }

  /** Before its first frame a subscription has no place among the commands. */
  Optional<Progress> applied(SubscriptionEntry entry) {
    return reports
        .latest(Agent.APPLY, entry.meta().uid())
        .map(Report::progress)
        .filter(it -> !it.initializing() && !it.position().equals(Position.START));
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

  private static <S> List<Declared<S>> unaccepted(List<Declared<S>> declared, List<Meta> accepted) {
    return declared.stream().filter(it -> accepted.stream().noneMatch(it::is)).toList();
  }

  private Health unaccepted(Declared<?> resource) {
    Fault fault = resource.fault();
    return fault == null
        ? new Health(
            Phase.Pending,
            "Pending",
            "Waiting for the catalog in Kafka. If this lasts, see the distribution service's log.",
            now)
        : Health.of(fault, true, now);
  }

  private static ObjectMeta metadata(Meta meta) {
    return new ObjectMetaBuilder()
        .withNamespace(meta.namespace())
        .withName(meta.name())
        .withUid(meta.uid().toString())
        .withGeneration(meta.generation())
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
