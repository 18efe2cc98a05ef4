package dev.broadsheet.engine.naming;

import dev.broadsheet.engine.publisher.ChangeStream;
import dev.broadsheet.engine.publisher.DefinitionSource;
import dev.broadsheet.engine.publisher.Publisher;
import dev.broadsheet.engine.publisher.StreamOutdated;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.table.Table;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A stream under its articles' names, which ends when one of their tables is renamed or dropped.
 */
final class FollowingStream implements ChangeStream {
  private final ChangeStream stream;
  private final Follower<Publisher> follower;
  private final Aliases aliases;

  FollowingStream(ChangeStream stream, Follower<Publisher> follower) {
    this.stream = stream;
    this.follower = follower;
    this.aliases = new Aliases(follower.names());
  }

  static RuntimeException outdated() {
    return new StreamOutdated("an article's table was renamed or dropped, or has a new child");
  }

  @Override
  public boolean read(ChangeSink sink, Duration wait) {
    return follower.unlessOutdated(
        () -> stream.read(aliases.before(sink), wait), FollowingStream::outdated);
  }

  @Override
  public List<String> audit() {
    if (follower.isOutdated()) {
      throw outdated();
    }
    return Stream.concat(
            follower.names().notices().stream(),
            follower.unlessOutdated(stream::audit, FollowingStream::outdated).stream())
        .toList();
  }

  @Override
  public boolean hasVerified() {
    return follower.unlessOutdated(stream::hasVerified, FollowingStream::outdated);
  }

  @Override
  public List<Table> layouts() {
    return stream.layouts().stream().map(aliases::of).toList();
  }

  @Override
  public @Nullable DefinitionSource definitions() {
    DefinitionSource source = stream.definitions();
    return source == null ? null : aliases.of(source);
  }

  @Override
  public Checkpoint start() {
    return stream.start();
  }

  @Override
  public Duration idleWait() {
    return stream.idleWait();
  }

  @Override
  public void probe() {
    stream.probe();
  }

  @Override
  public Optional<Passed> passed() {
    return stream.passed();
  }

  @Override
  public void release(Position stored) {
    stream.release(stored);
  }

  @Override
  public void settle() {
    stream.settle();
  }

  @Override
  public boolean logsLayouts() {
    return stream.logsLayouts();
  }

  @Override
  public Optional<Duration> retention() {
    return stream.retention();
  }

  @Override
  public void readBy(Set<UUID> subscriptions) {
    stream.readBy(subscriptions);
  }

  @Override
  public void close() {
    stream.close();
  }
}
