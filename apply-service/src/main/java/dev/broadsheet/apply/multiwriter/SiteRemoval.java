package dev.broadsheet.apply.multiwriter;

import dev.broadsheet.engine.publisher.Publisher;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.resources.SubscriptionSpec;
import dev.broadsheet.runtime.secret.Secret;
import dev.broadsheet.runtime.work.Run;
import java.util.Optional;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/** Takes a deleted subscription's node out of its database, once its hub has all of its writes. */
public record SiteRemoval(SubscriptionEntry subscription, Secret own, Run run) {

  /**
   * Throws while there are writes that cannot be sent.
   *
   * @param agent empty if the site has no publication any more
   */
  public void sendWrites(Optional<Supplier<NodeAgent>> agent) {
    // An immediate write was made at the publisher before it committed here.
    if (subscription.meta().abandoned()
        || subscription.spec().writeBack() == SubscriptionSpec.WriteBack.Immediate
        || !node().hasQueuedWrites()) {
      return;
    }
    try {
      agent
          .orElseThrow(
              () ->
                  Reason.PublicationNotFound.fault(
                          "Its Publication is gone.",
                          "Copy the rows that the publisher lacks yourself.")
                      .exception())
          .get()
          .sendAll();
    } catch (ReplicationException e) {
      Fault fault = e.fault();
      String waits = "The deletion waits, since the site has writes that it has not sent. ";
      throw Reason.UnsentWrites.fault(
              waits + fault.cause(),
              waits + fault.causeWithoutValues(),
              fault.remedy() + " " + Remedies.ABANDON_WRITES)
          .as(
              fault.severity() == Fault.Severity.TRANSIENT
                  ? Fault.Severity.TRANSIENT
                  : Fault.Severity.PERMANENT)
          .exception(e);
    }
    run.closeAll();
  }

  /** Drops the site's triggers and versions, if the subscription has made any. */
  public void dropNode() {
    node().remove();
  }

  /**
   * Deletes the site's row at its hub, if that can be reached. One that stays holds nothing back.
   */
  public void leaveHub(Secret hub) {
    try {
      run.connect(hub.database(run).subscriber(subscription.meta().uid())).remove();
    } catch (ReplicationException e) {
      run.log(
          Logger.Level.WARN,
          "its row stays in the publisher's broadsheet.position. " + e.fault().cause());
    }
  }

  private Publisher node() {
    return run.connect(own.database(run).publisher(Site.removal(subscription.meta())));
  }
}
