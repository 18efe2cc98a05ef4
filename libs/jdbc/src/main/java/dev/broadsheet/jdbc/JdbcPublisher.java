package dev.broadsheet.jdbc;

import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.engine.publisher.ChangeStream;
import dev.broadsheet.engine.publisher.Publisher;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.plan.PublicationPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The steps of every capture method that keeps something in the publisher's database.
 *
 * <p>A publication is set up once, when it has no checkpoint yet. Every later stream first proves
 * that the database is still the one that its checkpoint was read from, and has not gone back.
 *
 * @param <S> the session, or what wraps it, that reads the catalog and runs DDL
 */
public abstract class JdbcPublisher<S> implements Publisher {
  protected final PublicationPlan plan;
  private final Supplier<S> connect;
  private final Runnable hangUp;
  private @Nullable S catalog;

  /** Takes what closes every session of the publisher. */
  protected JdbcPublisher(PublicationPlan plan, Supplier<S> connect, Runnable hangUp) {
    this.plan = plan;
    this.connect = connect;
    this.hangUp = hangUp;
  }

  /** Adds the preflight's findings. A lasting fault that it throws becomes the last of them. */
  protected abstract void inspect(List<Finding> findings);

  /**
   * Passes the preflight, creates what is missing, and returns where the first stream starts. An
   * earlier attempt may have done some of it.
   */
  protected abstract Checkpoint setUp();

  /** Brings what is captured in step with the articles, and starts to read. */
  protected abstract ChangeStream open(Checkpoint start, boolean first);

  /** Throws unless a stream can go on from a checkpoint. */
  protected void requireResumable(Checkpoint from) {
    prove(from);
  }

  @Override
  public final List<Finding> check() {
    List<Finding> findings = new ArrayList<>();
    Finding.collect(findings, () -> inspect(findings));
    return findings;
  }

  @Override
  public final ChangeStream stream(@Nullable Checkpoint from) {
    if (from == null) {
      return open(setUp(), true);
    }
    requireResumable(from);
    return open(from, false);
  }

  @Override
  public final void close() {
    hangUp.run();
  }

  /** Connects when it is first needed. */
  protected final S catalog() {
    if (catalog == null) {
      catalog = connect.get();
    }
    return catalog;
  }

  /** Takes the latest position that the database itself has a record of. */
  protected static void requireNotRewound(Checkpoint checkpoint, Position latest) {
    if (checkpoint.position().isAfter(latest)) {
      throw CommonFaults.rewound(checkpoint.position(), latest).exception();
    }
  }
}
