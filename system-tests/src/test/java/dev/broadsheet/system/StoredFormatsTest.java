package dev.broadsheet.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.apply.lifecycle.Assignment;
import dev.broadsheet.apply.lifecycle.Check;
import dev.broadsheet.apply.lifecycle.CopyProgress;
import dev.broadsheet.apply.lifecycle.FirstFormat;
import dev.broadsheet.apply.lifecycle.LifecycleStore;
import dev.broadsheet.apply.lifecycle.StartPositions;
import dev.broadsheet.apply.lifecycle.Sync;
import dev.broadsheet.apply.lifecycle.TableStates;
import dev.broadsheet.apply.multiwriter.NodeProgress;
import dev.broadsheet.apply.multiwriter.SiteRecord;
import dev.broadsheet.apply.object.ObjectRecords;
import dev.broadsheet.apply.schema.KnownTable;
import dev.broadsheet.apply.share.Claim;
import dev.broadsheet.apply.share.Registration;
import dev.broadsheet.apply.share.Rival;
import dev.broadsheet.apply.sink.message.TopicOutlet;
import dev.broadsheet.engine.subscriber.Bookmark;
import dev.broadsheet.model.change.Announcement;
import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.object.ObjectKind;
import dev.broadsheet.model.object.SchemaObject;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Element;
import dev.broadsheet.model.table.Outline;
import dev.broadsheet.model.table.Partition;
import dev.broadsheet.model.table.Span;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TableVersion;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.multiwriter.RowVersion;
import dev.broadsheet.multiwriter.WriteId;
import dev.broadsheet.protocol.catalog.Absence;
import dev.broadsheet.protocol.catalog.Expiry;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.catalog.SnapshotOrder;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.protocol.frame.FirstAnnouncements;
import dev.broadsheet.protocol.frame.Frame;
import dev.broadsheet.protocol.frame.FrameDecoder;
import dev.broadsheet.protocol.frame.Numbering;
import dev.broadsheet.protocol.json.Json;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.protocol.progress.AgentRun;
import dev.broadsheet.protocol.progress.Progress;
import dev.broadsheet.protocol.progress.Report;
import dev.broadsheet.protocol.progress.SnapshotRequest;
import dev.broadsheet.protocol.progress.TableReport;
import dev.broadsheet.protocol.snapshot.SnapshotCodec;
import dev.broadsheet.protocol.snapshot.SnapshotMessage;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.resources.SecretRef;
import dev.broadsheet.resources.SubscriptionSpec;
import dev.broadsheet.resources.TableState;
import dev.broadsheet.resources.Validation;
import dev.broadsheet.system.harness.RecordingSink;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What earlier builds stored must read the same. Add fixtures for a new version; never change one.
 */
class StoredFormatsTest {
  static final UUID UID = UUID.fromString("00000000-0000-4000-8000-000000000001");
  static final Instant TIME = Instant.parse("2026-01-02T03:04:05.1234567Z");
  static final TableName NAME = new TableName("dbo", "Größe");
  static final Table TABLE =
      new Table(
          "sqlserver",
          NAME,
          List.of(
              new Column("id", new ColumnType(TypeKind.INTEGER, "int", 10, 0)),
              new Column("v", new ColumnType(TypeKind.TEXT, "nvarchar(9)", 9, 0))),
          List.of(0),
          List.of("c"),
          List.of(new Partition(new TableName("dbo", "p"), "LIST (id)", "DEFAULT", "true", "")));
  static final Row ROW = new Row(new byte[][] {{'1'}, {'a'}});
  static final Row KEY = new Row(new byte[][] {{'1'}, null});
  static final Transaction TRANSACTION =
      new Transaction(new Position("02"), TIME, "node", new Position("01"));
  static final Checkpoint END = new Checkpoint("db", "1", new Position("01")).after(TRANSACTION);
  static final List<Change> CHANGES =
      List.of(
          new Change.Insert(TABLE, ROW),
          new Change.Update(TABLE, null, ROW),
          new Change.Update(TABLE, KEY, new Row(new byte[][] {{'2'}, Row.UNCHANGED})),
          new Change.Delete(TABLE, KEY),
          new Change.Discard(TABLE, KEY),
          new Change.Truncate(TABLE));
  static final List<SnapshotMessage> SNAPSHOT =
      List.of(
          new SnapshotMessage.Definitions(
              List.of(
                  new TableDefinition(
                      NAME,
                      List.of(TABLE),
                      List.of(
                          new Element(
                              Element.Kind.STATEMENT,
                              "TABLE",
                              "",
                              "dbo",
                              "t",
                              "CREATE",
                              List.of(),
                              false)),
                      new Outline(
                          List.of("id"),
                          List.of(new Outline.Counter("counter id", "id", 1, 2)),
                          List.of(
                              new Outline.Index(
                                  "index pk", "pk", Outline.Kind.PRIMARY, List.of("id"))),
                          List.of(),
                          List.of()),
                      List.of("a trigger"),
                      "")),
              Map.of(),
              null),
          new SnapshotMessage.Started(TABLE, END.position()),
          new SnapshotMessage.Rows(TABLE, List.of(ROW, KEY)),
          new SnapshotMessage.Finished(TABLE, 2),
          new SnapshotMessage.CopyState(List.of(NAME), END, true, null, List.of()));
  static final SnapshotMessage BASELINE =
      new SnapshotMessage.Baseline(
          Position.of(5),
          TIME,
          List.of(
              new SnapshotMessage.BaselineTable(
                  ((SnapshotMessage.Definitions) SNAPSHOT.get(0)).articles().get(0), 1, 3, 2, -7)),
          Set.of());
  static final Meta META = new Meta(UID, "default", "sales", 3, true, true);
  static final Fault FAULT =
      Reason.RowNotFound.fault("Cause.", "Remedy.").as(Fault.Severity.PERMANENT);
  static final TableVersion VERSION =
      new TableVersion(
          "7",
          "tenure",
          "file",
          "stamp",
          List.of(
              new TableVersion.ColumnVersion(1, "id", true, true, null),
              new TableVersion.ColumnVersion(3, "v", false, false, new TableVersion.Fill("x"))),
          3,
          true,
          true,
          false);
  static final SchemaObject VIEW =
      new SchemaObject(
          "sqlserver",
          ObjectKind.VIEW,
          NAME,
          "",
          new SchemaObject.Script(List.of("CREATE", "INDEX"), List.of("ALTER"), List.of(), "DROP"),
          "1",
          new SchemaObject.Uses(List.of(new TableName("dbo", "t")), List.of("v"), true));
  static final Claim CLAIM =
      new Claim(
          "default/north",
          new TableName("copy", "t"),
          Map.of("origin", "north"),
          List.of("id > 1"),
          true,
          TABLE.columns().subList(0, 1));
  static final List<Object> STATE =
      List.of(
          new Absence(TIME),
          new ObjectRecords.Kept(VIEW, TIME),
          new ObjectRecords.Order(List.of(UID)),
          new TopicOutlet.Place(new Bookmark(UID, 1, 2, END.position(), 3, TIME, "{}")),
          new KnownTable(NAME, new TableName("copy", "t"), Map.of(), TABLE.columns(), VERSION),
          new Registration(
              NAME,
              CLAIM,
              true,
              List.of(new Rival(UID, CLAIM, true, true)),
              true,
              true,
              List.of(CLAIM)),
          new FirstFormat.Frozen(List.of(NAME), List.of()),
          new Check(true, List.of(NAME), Validation.started("1"), null, 0),
          new FirstFormat.Wanted(
              new SnapshotOrder("s2", 0, List.of(NAME), 3, false, false, List.of())),
          new LifecycleStore.Handled(List.of("2", "1")),
          new NodeProgress(
              "Queued",
              NodeProgress.Need.ROWS,
              UID,
              END.position(),
              List.of(
                  new NodeProgress.Shared(NAME, List.of("id"), "id = 1", null, 5, List.of("v"))),
              2),
          new SiteRecord(3, END),
          new PublicationEntry(
              META,
              new PublicationSpec(
                  new SecretRef("from"),
                  new PublicationSpec.Capture(
                      CaptureMethod.Cdc,
                      PublicationPlan.Setup.Manual,
                      PublicationPlan.Scan.Broadsheet,
                      null),
                  new PublicationSpec.SnapshotSettings(2, 100),
                  List.of(new PublicationSpec.Article("dbo", "*")),
                  PublicationSpec.Type.Transactional,
                  null,
                  null,
                  false,
                  null,
                  null,
                  null,
                  null),
              new SnapshotOrder("s1", 7, null, 0, false, false, List.of()),
              Map.of(),
              Requests.NONE,
              null),
          new SubscriptionEntry(
              META,
              new SubscriptionSpec(
                  "sales",
                  new SecretRef("to"),
                  SubscriptionSpec.Initialize.Snapshot,
                  SubscriptionSpec.ExistingTables.Replace,
                  SubscriptionSpec.OnConflict.Stop,
                  true,
                  null,
                  null,
                  null,
                  null,
                  null,
                  null,
                  null,
                  null,
                  null,
                  null,
                  null,
                  null),
              UID,
              7,
              null,
              Requests.NONE,
              Expiry.NONE,
              false),
          new Report(
              Agent.APPLY,
              UID,
              3,
              TIME,
              Report.Activity.FAILED,
              TIME,
              FAULT,
              "detail",
              "process 1",
              List.of("notice"),
              new Progress(END.position(), 6, 8, TIME, 0.5, 0.25, true, TIME, Progress.Upkeep.NONE),
              null,
              null),
          new AgentRun(Agent.CAPTURE, UID, "pod", TIME, TIME, FAULT, 2),
          new FirstFormat.Initialization(
              "s1",
              9,
              List.of(NAME),
              List.of(new CopyProgress.Part(NAME, END.position(), 0, 2, null, false, true)),
              true,
              null,
              null,
              null));
  static final SnapshotOrder ORDER =
      new SnapshotOrder("s2", 0, List.of(NAME), 3, false, false, List.of());
  static final TableStates TABLES =
      new TableStates(
          List.of(new TableStates.Pending(NAME, TableStates.Need.RELOAD)),
          new Sync(
              Sync.Kind.COPY,
              ORDER,
              new CopyProgress(
                  "s2/1",
                  9,
                  List.of(
                      new CopyProgress.Part(
                          NAME, END.position(), 4, 2, new Position("03"), true, false)),
                  List.of(NAME))),
          List.of(
              new StartPositions(
                  List.of(NAME),
                  END.position(),
                  List.of(new StartPositions.Part(NAME, new Position("03"))),
                  true)),
          List.of(new TableName("copy", "t")),
          List.of());
  static final List<Object> LIFECYCLE =
      List.of(
          TABLES,
          new Assignment(
              1,
              List.of(NAME),
              new Bookmark(UID, 1, 2, END.position(), 3, TIME, null),
              TABLES,
              new Check(true, List.of(NAME), Validation.started("1"), null, 0)),
          new SnapshotRequest(UID, true, Map.of(1, ORDER)),
          TableReport.of(
              UID, List.of(new TableReport.Line("dbo.t", TableState.Copying, 2L, 5L, TIME))));
  static final List<SnapshotMessage> RESUMED =
      List.of(
          new SnapshotMessage.Definitions(List.of(), Map.of("dbo.t", 5L), null),
          new SnapshotMessage.CopyState(
              List.of(),
              END,
              false,
              NAME,
              List.of(new SnapshotMessage.Unfinished(NAME, "1", List.of(new Span("7", null)), 2))),
          new SnapshotMessage.Resumed(TABLE, new Position("03")));

  @ParameterizedTest
  @ValueSource(strings = {"1/whole-frame.hex", "1/fragments.hex"})
  void framesReadTheSame(String file) {
    List<Frame> frames = records(file).map(Frame::parse).toList();
    assertThat(decode(frames))
        .isEqualTo(
            Stream.of(List.of(TRANSACTION), CHANGES, List.of("commit"))
                .flatMap(List::stream)
                .toList());
    assertThat(frames.get(frames.size() - 1).header().checkpoint()).isEqualTo(END);
    assertThat(frames.stream().mapToInt(it -> it.header().commands()).sum()).isEqualTo(6);
  }

  @Test
  void layoutsReadTheSame() {
    assertThat(decode(records("1/layouts.hex").map(Frame::parse).toList()))
        .containsExactly(TABLE.withVersion(VERSION), 1);
  }

  @Test
  void objectsAndTheirIdsReadTheSame() {
    assertThat(decode(records("1/objects.hex").map(Frame::parse).toList()))
        .containsExactly(TABLE.withVersion(VERSION.withOldRows(true)), VIEW, List.of(VIEW.id()));
  }

  @Test
  void numberingReadsTheSame() {
    assertThat(records("1/numbering.hex").map(Numbering::parse))
        .containsExactly(new Numbering(1, 200, 30_000, 4_000_000));
  }

  @Test
  void snapshotReadsTheSame() {
    SnapshotCodec codec = new SnapshotCodec();
    assertThat(records("1/snapshot.hex").flatMap(it -> codec.decode(it).stream()))
        .isEqualTo(SNAPSHOT);
  }

  @Test
  void baselineReadsTheSame() {
    assertThat(records("1/baseline.hex").flatMap(it -> new SnapshotCodec().decode(it).stream()))
        .containsExactly(BASELINE);
  }

  @Test
  void versionsAndAnnouncementsReadTheSame() {
    List<String> lines = text("1/node.txt").lines().toList();
    RowVersion first = RowVersion.written(null, new WriteId(1, 1700), 6, RowVersion.Kind.Insert);
    assertThat(RowVersion.parse(lines.get(0)))
        .isEqualTo(
            RowVersion.written(first, new WriteId(2, 1800), 7, RowVersion.Kind.Update)
                .withEdits(List.of(WriteId.NONE, new WriteId(2, 1800))));
    assertThat(Announcement.parse(lines.get(1)))
        .isEqualTo(new Announcement(2, 7, List.of(1, 3), 50));
  }

  @ParameterizedTest
  @ValueSource(strings = {"1/announcement.hex", "2/announcement.hex"})
  void announcementInAFrameOrASnapshotReadsTheSame(String file) {
    Announcement expected = new Announcement(2, 7, List.of(1, 3), 50);
    List<byte[]> records = records(file).toList();
    assertThat(decode(List.of(Frame.parse(records.get(0))))).containsExactly(expected);
    assertThat(new SnapshotCodec().decode(records.get(1)))
        .contains(new SnapshotMessage.Definitions(List.of(), Map.of(), expected));
  }

  @Test
  void usersTableIsNeverTakenForAnAnnouncement() {
    Table named =
        new Table(
            "postgresql",
            FirstAnnouncements.NAME,
            TABLE.columns(),
            List.of(),
            List.of(),
            List.of());
    assertThat(FirstAnnouncements.in(named)).isEmpty();
  }

  @Test
  void stateRecordsReadTheSame() {
    for (Object expected : STATE) {
      assertReads("1/" + expected.getClass().getSimpleName(), expected);
    }
  }

  @Test
  void lifecycleRecordsReadTheSame() {
    LIFECYCLE.forEach(it -> assertReads("2/" + it.getClass().getSimpleName(), it));
  }

  @Test
  void resumedSnapshotReadsTheSame() {
    assertThat(records("2/resumed.hex").flatMap(it -> new SnapshotCodec().decode(it).stream()))
        .isEqualTo(RESUMED);
  }

  private static void assertReads(String name, Object expected) {
    assertThat((Object) Json.read(text(name + ".json").getBytes(UTF_8), expected.getClass()))
        .as(name)
        .isEqualTo(expected);
  }

  private static List<Object> decode(List<Frame> frames) {
    RecordingSink sink = new RecordingSink();
    FrameDecoder decoder = new FrameDecoder();
    frames.forEach(frame -> decoder.decode(frame, sink));
    return sink.events;
  }

  private static Stream<byte[]> records(String file) {
    return text(file).lines().map(HexFormat.of()::parseHex);
  }

  private static String text(String file) {
    try (InputStream in = StoredFormatsTest.class.getResourceAsStream("/formats/" + file)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
