package dev.broadsheet.capture.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.engine.publisher.ChangeStream;
import dev.broadsheet.engine.publisher.DefinitionSource;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.table.Element;
import dev.broadsheet.model.table.Outline;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.frame.Envelope;
import dev.broadsheet.protocol.frame.Frame;
import dev.broadsheet.protocol.frame.FrameDecoder;
import dev.broadsheet.protocol.frame.FrameEncoder;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

class DefinitionAnnouncerTest {
  private static final Checkpoint START = new Checkpoint("db", "1", Position.of(1));

  private final ManualClock clock = new ManualClock();
  private final List<Set<String>> ids = new ArrayList<>();
  private final Catalog catalog = new Catalog();
  private final DefinitionAnnouncer announcer =
      new DefinitionAnnouncer(catalog, it -> it, clock.utc());

  @Test
  void definitionIsReachedOnlyOnceTheReaderHasPassedAPointAfterItWasFound() {
    assertThat(told()).containsExactly("a/1 ahead", "all read");
    announcer.passed(new ChangeStream.Passed(START.position(), clock.instant()));
    assertThat(told()).isEmpty();
    pass();
    assertThat(told()).containsExactly("a/1 reached");
    assertThat(announcer.awaitsProbe()).isFalse();
  }

  @Test
  void definitionThatChangesWhileItWaitsStartsItsWaitAgain() {
    told();
    pass();
    catalog.tables = List.of(table("a", "2"));
    assertThat(told()).containsExactly("a/2 ahead", "read");
    assertThat(told()).isEmpty();
    pass();
    assertThat(told()).containsExactly("a/2 reached");
  }

  @Test
  void allAreToldAgainWhenOneIsGone() {
    catalog.tables = List.of(table("a", "1"), table("b", "1"));
    told();
    catalog.tables = List.of(table("b", "1"));
    assertThat(told()).containsExactly("b/1 ahead", "all read");
  }

  @Test
  void tableIsMissingFromTheIdsOnlyAtAPointAfterItWasFoundGone() {
    catalog.tables = List.of(table("a", "1"), table("b", "1"));
    told();
    pass();
    told();
    catalog.tables = List.of(table("b", "1"));
    told();
    assertThat(ids).containsExactly(Set.of("a", "b"));
    pass();
    told();
    assertThat(ids).containsExactly(Set.of("a", "b"), Set.of("b"));
  }

  @Test
  void lockedCatalogVouchesForNoRow() {
    told();
    announcer.sent();
    catalog.locked = true;
    assertThat(told()).isEmpty();
    catalog.locked = false;
    assertThat(told()).containsExactly("read");
  }

  @Test
  void onlySequencesThatHaveMovedAreTold() {
    catalog.values = Map.of("s", BigInteger.ONE, "t", BigInteger.ONE);
    told();
    catalog.values = Map.of("s", BigInteger.ONE, "t", BigInteger.TEN);
    clock.advance(5);
    assertThat(told()).containsExactly("{t=10}");
  }

  private void pass() {
    announcer.passed(new ChangeStream.Passed(START.position(), clock.advance(1)));
  }

  private List<String> told() {
    Recorder recorder = new Recorder();
    FrameEncoder encoder =
        new FrameEncoder(
            START,
            Envelope.BODY_BYTES,
            () -> 1,
            (header, frame) -> new FrameDecoder().decode(Frame.parse(frame), recorder));
    encoder.send(announcer.look().entries(), clock.instant());
    encoder.flush();
    return recorder.lines;
  }

  private static TableDefinition table(String name, String stamp) {
    TableName table = new TableName("s", name);
    return new TableDefinition(
        table,
        List.of(),
        List.of(Element.of(Element.Kind.TABLE, "table " + name, table, "")),
        Outline.NONE,
        List.of(),
        stamp);
  }

  private static final class Catalog implements DefinitionSource {
    List<TableDefinition> tables = List.of(table("a", "1"));
    Map<String, BigInteger> values = Map.of();
    boolean locked;

    @Override
    public Optional<List<TableDefinition>> read() {
      return locked ? Optional.empty() : Optional.of(tables);
    }

    @Override
    public Map<String, BigInteger> sequences() {
      return values;
    }
  }

  private final class Recorder implements ChangeSink {
    final List<String> lines = new ArrayList<>();

    @Override
    public void begin(Transaction transaction) {}

    @Override
    public void change(Change change) {}

    @Override
    public void commit() {}

    @Override
    public void define(TableDefinition table, boolean reached) {
      lines.add(table.name().name() + "/" + table.stamp() + (reached ? " reached" : " ahead"));
    }

    @Override
    public void definitionsRead(boolean all) {
      lines.add(all ? "all read" : "read");
    }

    @Override
    public void tableIds(Set<String> published) {
      ids.add(published);
    }

    @Override
    public void sequences(Map<String, BigInteger> moved) {
      lines.add(moved.toString());
    }
  }
}
