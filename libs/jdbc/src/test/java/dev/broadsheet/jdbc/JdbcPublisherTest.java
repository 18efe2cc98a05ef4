package dev.broadsheet.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.engine.publisher.ChangeStream;
import dev.broadsheet.engine.publisher.Publisher;
import dev.broadsheet.engine.publisher.Snapshot;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

class JdbcPublisherTest {
  private static final Checkpoint LATEST = new Checkpoint("db", "Trigger", Position.of(5));

  private final List<String> steps = new ArrayList<>();
  private final Publisher publisher = new Scripted();
  private Fault obstacle;

  @Test
  void publicationIsSetUpOnlyWhileItHasNoCheckpoint() {
    publisher.stream(null);
    publisher.stream(LATEST.at(Position.of(3)));
    assertThat(steps).containsExactly("connect", "set up", "open 5 first", "prove", "open 3");
  }

  @Test
  void databaseThatHasGoneBackIsNeitherReadNorSetUpAgain() {
    assertThatThrownBy(() -> publisher.stream(LATEST.at(Position.of(6))))
        .isInstanceOfSatisfying(
            ReplicationException.class,
            e -> assertThat(e.fault().reason()).isEqualTo("PublisherRewound"));
    assertThat(steps).containsExactly("connect", "prove");
  }

  @Test
  void lastingFaultIsAFindingAfterThoseSoFar() {
    obstacle = Reason.PermissionDenied.fault("No.", "Grant it.");
    assertThat(publisher.check())
        .extracting(Finding::reason)
        .containsExactly("Earlier", "PermissionDenied");
  }

  @Test
  void passingFaultIsNoFinding() {
    obstacle = Reason.DatabaseBusy.fault("Busy.", "Wait.");
    assertThatThrownBy(publisher::check).isInstanceOf(ReplicationException.class);
  }

  @Test
  void closingAnUnusedPublisherDoesNotConnect() {
    publisher.close();
    assertThat(steps).containsExactly("hang up");
  }

  private final class Scripted extends JdbcPublisher<Boolean> {
    Scripted() {
      super(null, () -> steps.add("connect"), () -> steps.add("hang up"));
    }

    @Override
    protected void inspect(List<Finding> findings) {
      findings.add(Finding.warning("Earlier", "Cause.", "Remedy."));
      throw obstacle.exception();
    }

    @Override
    protected Checkpoint setUp() {
      catalog();
      steps.add("set up");
      return LATEST;
    }

    @Override
    protected ChangeStream open(Checkpoint start, boolean first) {
      steps.add("open " + start.position().number() + (first ? " first" : ""));
      return null;
    }

    @Override
    public void prove(Checkpoint checkpoint) {
      catalog();
      steps.add("prove");
      requireNotRewound(checkpoint, LATEST.position());
    }

    @Override
    public void identify(Checkpoint checkpoint) {}

    @Override
    public Snapshot snapshot(int readers, Predicate<TableName> wanted) {
      throw new UnsupportedOperationException();
    }

    @Override
    public void remove() {}
  }
}
