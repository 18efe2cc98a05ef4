package dev.broadsheet.engine.naming;

import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.engine.publisher.ChangeStream;
import dev.broadsheet.engine.publisher.HeldLog;
import dev.broadsheet.engine.publisher.Publisher;
import dev.broadsheet.engine.publisher.Snapshot;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.plan.ArticleNames;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.TableName;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A publisher that follows its articles through renames and drops. */
public final class FollowingPublisher implements Publisher {
  private final Follower<Publisher> follower;

  public FollowingPublisher(PublicationPlan plan, Function<PublicationPlan, Publisher> publishers) {
    this.follower = new Follower<>(plan, publishers);
  }

  @Override
  public ChangeStream stream(@Nullable Checkpoint from) {
    Publisher publisher = follower.fitted();
    return new FollowingStream(
        follower.unlessOutdated(() -> publisher.stream(from), FollowingStream::outdated), follower);
  }

  @Override
  public Snapshot snapshot(int readers, Predicate<TableName> wanted) {
    Publisher publisher = follower.fitted();
    ArticleNames names = follower.names();
    return new Aliases(names)
        .of(
            follower.unlessOutdated(
                () -> publisher.snapshot(readers, it -> wanted.test(names.published(it))),
                Follower::busy));
  }

  @Override
  public List<Finding> check() {
    return follower.check();
  }

  @Override
  public ArticleNames names() {
    return follower.names();
  }

  @Override
  public void close() {
    follower.close();
  }

  @Override
  public String script() {
    return follower.fitted().script();
  }

  @Override
  public Optional<HeldLog> heldLog() {
    return follower.source().heldLog();
  }

  @Override
  public void spareWriters() {
    follower.source().spareWriters();
  }

  @Override
  public void identify(Checkpoint checkpoint) {
    follower.source().identify(checkpoint);
  }

  @Override
  public void prove(Checkpoint checkpoint) {
    follower.source().prove(checkpoint);
  }

  @Override
  public void remove() {
    follower.source().remove();
  }
}
