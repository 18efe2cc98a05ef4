package dev.broadsheet.system;

import static dev.broadsheet.system.StoredFormatsTest.DEFINED_INDEX;
import static dev.broadsheet.system.StoredFormatsTest.DEFINED_TABLE;
import static dev.broadsheet.system.StoredFormatsTest.DEFINITION;
import static dev.broadsheet.system.StoredFormatsTest.END;
import static dev.broadsheet.system.StoredFormatsTest.NAME;
import static dev.broadsheet.system.StoredFormatsTest.TABLE;
import static dev.broadsheet.system.StoredFormatsTest.TIME;
import static dev.broadsheet.system.StoredFormatsTest.UID;
import static dev.broadsheet.system.StoredFormatsTest.VERSION;
import static dev.broadsheet.system.StoredFormatsTest.VIEW;
import static dev.broadsheet.system.StoredFormatsTest.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.apply.activity.Activity;
import dev.broadsheet.apply.definition.Carried;
import dev.broadsheet.apply.definition.Link;
import dev.broadsheet.apply.lifecycle.Assignment;
import dev.broadsheet.apply.lifecycle.Check;
import dev.broadsheet.apply.lifecycle.CopyProgress;
import dev.broadsheet.apply.lifecycle.FirstFormat;
import dev.broadsheet.apply.lifecycle.LifecycleStore;
import dev.broadsheet.apply.lifecycle.StartPositions;
import dev.broadsheet.apply.lifecycle.Sync;
import dev.broadsheet.apply.lifecycle.TableStates;
import dev.broadsheet.apply.lifecycle.TakenTables;
import dev.broadsheet.apply.multiwriter.NodeProgress;
import dev.broadsheet.apply.multiwriter.SiteRecord;
import dev.broadsheet.apply.object.ObjectRecords;
import dev.broadsheet.apply.schema.Attachments;
import dev.broadsheet.apply.schema.DefinedTable;
import dev.broadsheet.apply.schema.KnownTable;
import dev.broadsheet.apply.schema.Sequences;
import dev.broadsheet.apply.share.Claim;
import dev.broadsheet.apply.share.Registration;
import dev.broadsheet.apply.share.Rival;
import dev.broadsheet.apply.sink.message.DebeziumSender;
import dev.broadsheet.apply.sink.message.SentPartitions;
import dev.broadsheet.apply.sink.message.TopicOutlet;
import dev.broadsheet.engine.subscriber.Bookmark;
import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.plan.ExcludedIds;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.Constraint;
import dev.broadsheet.model.table.Formula;
import dev.broadsheet.model.table.Naming;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.Term;
import dev.broadsheet.protocol.catalog.Absence;
import dev.broadsheet.protocol.catalog.Checksumming;
import dev.broadsheet.protocol.catalog.Expiry;
import dev.broadsheet.protocol.catalog.KeyRanges;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.catalog.SnapshotOrder;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.protocol.json.Json;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.protocol.progress.AgentRun;
import dev.broadsheet.protocol.progress.ConflictReport;
import dev.broadsheet.protocol.progress.CutoverRecord;
import dev.broadsheet.protocol.progress.LeftOut;
import dev.broadsheet.protocol.progress.OperationRecord;
import dev.broadsheet.protocol.progress.Progress;
import dev.broadsheet.protocol.progress.Report;
import dev.broadsheet.protocol.progress.SnapshotRequest;
import dev.broadsheet.protocol.progress.TableReport;
import dev.broadsheet.resources.Conflict;
import dev.broadsheet.resources.Phase;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.resources.SecretRef;
import dev.broadsheet.resources.SubscriptionSpec;
import dev.broadsheet.resources.TableActivity;
import dev.broadsheet.resources.TableState;
import dev.broadsheet.resources.Targets;
import dev.broadsheet.resources.Validation;
import dev.broadsheet.runtime.folder.ResourceEdit;
import java.math.BigInteger;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The records in JSON that earlier builds stored must read the same. */
class StoredRecordsTest {
  static final Meta META = new Meta(UID, "default", "sales", 3, true, true);
  static final Fault FAULT =
      Reason.RowNotFound.fault("Cause.", "Remedy.").as(Fault.Severity.PERMANENT);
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
          new KnownTable(
              NAME, new TableName("copy", "t"), Map.of(), TABLE.columns(), VERSION, Map.of()),
          new Registration(
              NAME,
              CLAIM,
              true,
              List.of(new Rival(UID, CLAIM, true, true)),
              true,
              true,
              List.of(CLAIM)),
          new FirstFormat.Frozen(List.of(NAME), List.of()),
          new Check(true, List.of(NAME), Validation.started("1"), null, 0, null),
          new FirstFormat.Wanted(
              new SnapshotOrder("s2", 0, List.of(NAME), 3, false, false, List.of(), null)),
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
              new SnapshotOrder("s1", 7, null, 0, false, false, List.of(), null),
              Map.of(),
              Requests.NONE,
              null,
              Set.of()),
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
              null,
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
      new SnapshotOrder("s2", 0, List.of(NAME), 3, false, false, List.of(), null);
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
              new Check(true, List.of(NAME), Validation.started("1"), null, 0, null)),
          new SnapshotRequest(UID, true, Map.of(1, ORDER)),
          TableReport.of(
              UID,
              List.of(
                  new TableReport.Line(
                      "dbo.t", TableState.Copying, 2L, 5L, TIME, TableActivity.NONE))));
  static final List<Object> SCHEMA =
      List.of(
          new DefinedTable(
              NAME,
              true,
              new Carried(
                  List.of(new Link(DEFINED_TABLE, DEFINED_TABLE), new Link(DEFINED_INDEX, null)),
                  Set.of("5"),
                  "numbering"),
              DEFINITION,
              END.position(),
              null,
              true,
              DEFINITION.outline().leaves(),
              Map.of("6", NAME),
              null,
              List.of("notice")),
          new Sequences.Waiting(Map.of("sequence 9", BigInteger.TEN.pow(30))),
          new Attachments.Published(UID, Set.of("5"), new Position("03")),
          new TakenTables.PassedOver(Set.of(new TableName("s", "t"))),
          new DebeziumSender.Definitions(
              Map.of("public.price", "numeric(8,2)"), Map.of("s.t", List.of("b", "a"))),
          new SentPartitions.Files(Map.of("5/7", "9")),
          new Targets(List.of(new SubscriptionSpec.Taken("s", "t")), List.of(), Naming.Snake),
          new Constraint(
              new Formula(
                  "[a]>0",
                  List.of("a"),
                  Term.condition(
                      Term.Operation.GREATER,
                      new Term(Term.Operation.COLUMN, Term.INTEGER, "a", List.of()),
                      Term.number(0))),
              null),
          new ObjectRecords.Notices(List.of("notice")),
          new LeftOut("default/north", List.of("notice")),
          new CutoverRecord(
              List.of("check c of s.t"),
              new CutoverRecord.Retirement(6, TIME, new Position("03")),
              true));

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
  void schemaRecordsReadTheSame() {
    SCHEMA.forEach(it -> assertReads("2/" + it.getClass().getSimpleName(), it));
  }

  @Test
  void activityOperationsAndRequestsReadTheSame() {
    Conflict conflict =
        new Conflict(
            "2026-01-02T03:04:05Z",
            "02#6",
            "dbo.t",
            "DELETE",
            "RowNotFound",
            "Skipped",
            "(id = 1)",
            null,
            null);
    TableActivity table =
        new TableActivity(
            9L,
            1,
            2,
            3,
            0,
            "2026-01-02T03:04:05Z",
            4,
            new TableActivity.Compared("2026-01-02T03:04:06Z", 5, 6));
    Stream.of(
            new Activity.Stored(7, Map.of("dbo.t", table), List.of(conflict)),
            new ConflictReport(UID, List.of(conflict)),
            new OperationRecord(
                Kind.Subscription,
                UID,
                "default",
                "copy",
                TIME,
                OperationRecord.Type.PhaseChanged,
                "It is Paused.",
                "dba",
                Phase.Paused),
            new ResourceEdit(
                Kind.Subscription, UID, "default", "copy", "paused", "true", null, "dba x"))
        .forEach(it -> assertReads("2/" + it.getClass().getSimpleName(), it));
  }

  @Test
  void rangesThatDifferReadTheSame() {
    BitSet meant = BitSet.valueOf(new long[] {0x201});
    assertReads(
        "2/SnapshotOrder",
        ORDER.with(
            new Checksumming("postgresql", Map.of("dbo.t", KeyRanges.of("1", 64, meant, 5)))));
  }

  @Test
  void excludedIdsReadTheSame() {
    assertReads(
        "2/ExcludedIds",
        new ExcludedIds(Map.of("s.audit", Set.of("7")), Map.of("secret", Map.of("5", Set.of(2)))));
  }

  private static void assertReads(String name, Object expected) {
    assertThat((Object) Json.read(text(name + ".json").getBytes(UTF_8), expected.getClass()))
        .as(name)
        .isEqualTo(expected);
  }
}
