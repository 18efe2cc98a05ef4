package dev.broadsheet.distribution.status;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.resources.Phase;
import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.catalog.UnreadableEntry;
import dev.broadsheet.runtime.spec.Declared;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** The resources that the catalog has no entry for, and why. */
record Unaccepted(CatalogView catalog, Instant now) {
  /**
   * The declarations that have no entry; and, under its UID, each resource of which nothing else is
   * known.
   */
  <S> List<Declared<S>> among(Kind kind, List<Declared<S>> all) {
    List<Declared<S>> waiting = new ArrayList<>(all);
    waiting.removeIf(
        it ->
            (it.spec() == null && it.fault() == null)
                || catalog.entries(kind).values().stream().anyMatch(entry -> it.is(entry.meta())));
    catalog
        .unidentified()
        .forEach(
            (uid, record) -> {
              if (record.kind() == kind
                  && waiting.stream()
                      .noneMatch(it -> it.stored() != null && it.stored().uid().equals(uid))) {
                waiting.add(
                    new Declared<>(
                        "default",
                        uid.toString(),
                        null,
                        unidentified(uid, record),
                        new Declared.Stored(uid, 0, Declared.Stage.GUARDED)));
              }
            });
    return waiting;
  }

  Health health(Kind kind, Declared<?> resource) {
    Object spec = resource.spec();
    if (spec == null) {
      return Health.of(requireNonNull(resource.fault()), true, now);
    }
    Optional<Meta> absent = catalog.absentWith(kind, resource.namespace(), spec);
    if (absent.isPresent()) {
      return new Health(
          Phase.Pending,
          "Renamed",
          "It has the same spec as "
              + absent.get().name()
              + ", which is no longer in the folder and still runs. If the name is a slip, correct it. If not, this starts as a new "
              + kind
              + " once that is deleted: "
              + absent.get().deleteCommand(kind),
          now);
    }
    return catalog.unidentified().entrySet().stream()
        .filter(
            it ->
                it.getValue().kind() == kind
                    && (resource.stored() == null || resource.stored().uid().equals(it.getKey())))
        .findFirst()
        .map(it -> Health.of(unidentified(it.getKey(), it.getValue()), true, now))
        .orElse(
            new Health(
                Phase.Pending,
                "Pending",
                "Waiting for the catalog in Kafka. If this lasts, see the distribution service's log.",
                now));
  }

  private static Fault unidentified(UUID uid, UnreadableEntry record) {
    Fault fault = record.fault();
    String cause = fault.cause() + " Kafka has no earlier one for the UID " + uid + ".";
    return fault.reworded(
        cause,
        cause,
        fault.remedy()
            + " If this lasts, see that it is declared, and take out for a moment any that you have just added. Failing that, start it anew: on Kubernetes delete it, and in a folder run "
            + Remedies.command("delete " + record.kind().label() + " " + uid + " --abandon")
            + ", and drop what has that UID in its database.");
  }
}
