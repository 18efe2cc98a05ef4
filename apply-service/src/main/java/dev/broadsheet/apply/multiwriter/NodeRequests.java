package dev.broadsheet.apply.multiwriter;

import dev.broadsheet.apply.sink.table.TableSink;
import dev.broadsheet.apply.state.SubscriptionForm;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.table.Naming;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.resources.SubscriptionSpec;
import java.util.List;

/** What the spec and annotations of a subscription ask of a node. */
record NodeRequests(SubscriptionSpec spec, boolean peer) {
  void refuseUnfit() {
    if (spec.messages() != null
        || !spec.mappings().isEmpty()
        || !spec.articles().isEmpty()
        || spec.names() != Naming.Keep
        || spec.validation() != null
        || spec.startAfter() != null
        || spec.onConflict() != SubscriptionSpec.OnConflict.Stop
        || (peer && spec.existingTables() == SubscriptionSpec.ExistingTables.Replace)) {
      throw Reason.InvalidSpec.fault(
              "A subscriber that writes too takes no messages, mappings, names, articles, validation, startAfter or onConflict, and a peer no existingTables.",
              "Remove that from the Subscription.")
          .exception();
    }
  }

  /** Notes what the node needs from a snapshot. It commits with the life cycle's first decision. */
  void take(NodeRole.Parts parts, boolean first) {
    TableSink sink = parts.sink();
    String form = peer ? "Peer" : spec.writeBack() == null ? "Merge" : spec.writeBack().name();
    NodeProgress.Need whole = peer ? NodeProgress.Need.ROWS : NodeProgress.Need.RELOAD;
    NodeProgress progress =
        !first
            ? NodeProgress.of(sink).orElseThrow(() -> SubscriptionForm.other("one-way"))
            : new NodeProgress(
                form,
                spec.initialize() == SubscriptionSpec.Initialize.None
                    ? NodeProgress.Need.VERSIONS
                    : spec.existingTables() == SubscriptionSpec.ExistingTables.Replace
                        ? whole
                        : NodeProgress.Need.ROWS,
                null,
                Position.START,
                List.of(),
                0);
    if (!progress.form().equals(form)) {
      throw SubscriptionForm.other(progress.form());
    }

    Requests requests = parts.subscription().requests();
    String again = requests.reinitialize();
    if (again != null && Requests.table(again).isPresent()) {
      throw Reason.InvalidSpec.fault(
              "A subscriber that writes too is reinitialized as a whole.", Remedies.REINITIALIZE)
          .exception();
    }
    if (sink.session().lifecycle().state().isNew(Requests.REINITIALIZE, again) && !first) {
      progress = progress.needing(whole);
    }
    if (progress.need().compareTo(whole) < 0
        && !sink.session()
            .durable()
            .publication()
            .equals(parts.source().publication().meta().uid())) {
      throw Reason.PublicationReplaced.fault(
              "The subscriber has exchanged writes with an earlier publication named "
                  + spec.publication()
                  + ".",
              Remedies.REINITIALIZE)
          .exception();
    }

    progress.store(sink);
    sink.claims().register(progress.tables().stream().map(NodeProgress.Shared::name).toList());
  }
}
