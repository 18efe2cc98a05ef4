package dev.broadsheet.apply.peer;

import dev.broadsheet.apply.destination.Destination;
import dev.broadsheet.apply.state.Agenda;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.resources.SubscriptionSpec;
import dev.broadsheet.resources.Validation;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the spec and annotations of a subscription ask of a node. */
record NodeRequests(SubscriptionSpec spec, boolean peer) {
  void refuseUnfit() {
    if (spec.messages() != null
        || !spec.mappings().isEmpty()
        || spec.validation() != null
        || spec.startAfter() != null
        || spec.onConflict() != SubscriptionSpec.OnConflict.Stop
        || (peer && spec.existingTables() == SubscriptionSpec.ExistingTables.Replace)) {
      throw Fault.stop(
              "InvalidSpec",
              "A subscriber that writes too takes no messages, mappings, validation, startAfter or onConflict, and a peer no existingTables.",
              "Remove that from the Subscription.")
          .exception();
    }
  }

  /** Stores what is to be done, and commits. */
  void take(Member.Parts parts, boolean first) {
    Destination destination = parts.destination();
    String form = peer ? "Peer" : spec.writeBack() == null ? "Merge" : spec.writeBack().name();
    Standing.Need whole = peer ? Standing.Need.ROWS : Standing.Need.RELOAD;
    Standing standing =
        !first
            ? Standing.of(destination).orElseThrow(() -> Standing.otherForm("one-way"))
            : new Standing(
                form,
                spec.initialize() == SubscriptionSpec.Initialize.None
                    ? Standing.Need.VERSIONS
                    : spec.existingTables() == SubscriptionSpec.ExistingTables.Replace
                        ? whole
                        : Standing.Need.ROWS,
                null,
                Position.START,
                List.of(),
                0);
    if (!standing.form().equals(form)) {
      throw Standing.otherForm(standing.form());
    }
    Agenda agenda = destination.agenda();
    Requests requests = parts.subscription().requests();
    String again = requests.reinitialize();
    if (again != null && Requests.table(again).isPresent()) {
      throw Fault.stop(
              "InvalidSpec",
              "A subscriber that writes too is reinitialized as a whole.",
              "Remove the table's name from the annotation " + Requests.REINITIALIZE + ".")
          .exception();
    }
    if (again != null && agenda.take(Requests.REINITIALIZE, again) && !first) {
      standing = standing.needing(whole);
    }
    if (standing.need().compareTo(whole) < 0
        && !destination.durable().publication().equals(parts.source().publication().meta().uid())) {
      throw Fault.stop(
              "PublicationReplaced",
              "The subscriber has exchanged writes with an earlier publication named "
                  + spec.publication()
                  + ".",
              Remedies.REINITIALIZE)
          .exception();
    }
    agenda.takeSync(requests.sync());
    Map.of(
            Requests.VALIDATE,
            Optional.ofNullable(requests.validate()),
            Requests.REPAIR,
            Optional.ofNullable(requests.repair()))
        .forEach(
            (annotation, value) ->
                value
                    .filter(it -> agenda.take(annotation, it))
                    .ifPresent(
                        it ->
                            agenda.check(
                                new Agenda.Check(
                                    false,
                                    List.of(),
                                    Validation.started(it)
                                        .ended(
                                            "Nodes that both write have no moment at which they must be the same. "
                                                + Remedies.REINITIALIZE)))));
    standing.store(destination);
    destination.claims().register(standing.tables().stream().map(Standing.Shared::name).toList());
    destination.commit();
  }
}
