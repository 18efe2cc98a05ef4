package dev.broadsheet.capture;

import dev.broadsheet.capture.topic.LogTopic;
import dev.broadsheet.engine.publisher.Publisher;
import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.runtime.kafka.Topics;
import dev.broadsheet.runtime.secret.Secret;
import dev.broadsheet.runtime.work.Job;
import dev.broadsheet.runtime.work.Removal;
import dev.broadsheet.runtime.work.Run;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * A deleted publication's last job.
 *
 * @param sitesLeaving the subscriptions that are being deleted too, and may still send it writes
 */
record PublicationRemoval(
    Topics topics, PublicationEntry publication, Secret secret, List<String> sitesLeaving)
    implements Job {
  /** A publication that never wrote a frame has, but for a moment's chance, created nothing. */
  @Override
  public void run(Run run) {
    if (!sitesLeaving.isEmpty()) {
      throw Reason.UnsentWrites.fault(
              "The deletion waits until the Subscription "
                  + sitesLeaving.get(0)
                  + " has sent its site's last writes.",
              "If this lasts, see that Subscription's status.")
          .exception();
    }
    Trace trace = trace(run);
    // The spec may have been edited since it started.
    if (trace
        .checkpoint()
        .map(it -> it.history().equals(CaptureMethod.SnapshotDiff.name()))
        .orElse(publication.keepsBaseline() && trace.mayHaveStarted())) {
      run.removed();
      return;
    }
    Removal.run(
        run,
        secret,
        () -> {
          Publisher publisher = run.connect(secret.database(run).publisher(publication.plan()));
          try {
            trace.checkpoint().ifPresent(publisher::identify);
          } finally {
            publisher.remove();
          }
        },
        engine ->
            publication.spec().type().hasVersions()
                ? engine.nodeRemoval(publication.meta().uid())
                : engine.publicationRemoval(publication.meta().uid()),
        fault ->
            publication.meta().abandoned()
                || !trace.mayHaveStarted()
                || fault.is(Reason.PublisherReplaced));
  }

  private record Trace(boolean mayHaveStarted, Optional<Checkpoint> checkpoint) {}

  private Trace trace(Run run) {
    try {
      // Settles a transaction that the stopped reader left open, which would hide the topic's end.
      run.own(topics.fencedWriter(topics.log(publication)));
      Optional<Checkpoint> checkpoint = LogTopic.checkpoint(topics, publication);
      return new Trace(checkpoint.isPresent(), checkpoint);
    } catch (UnknownTopicOrPartitionException e) {
      return new Trace(true, Optional.empty());
    }
  }
}
