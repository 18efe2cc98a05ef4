package dev.broadsheet.sqlserver.log.live;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNullElse;

import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.sqlserver.capture.Lsn;
import dev.broadsheet.sqlserver.capture.Registry;
import dev.broadsheet.sqlserver.log.record.LogRecord;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.SqlFaults;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;

/**
 * Reads the log with fn_dblog, which Microsoft does not document, and releases it with sp_repldone.
 */
final class FnDblog implements ServerLog {
  static final String CREATION =
      "CREATE TABLE broadsheet.log_reader (id uniqueidentifier NOT NULL PRIMARY KEY, fork varchar(40) NOT NULL, build varchar(40) NOT NULL, position varchar(22) NOT NULL, anchor varchar(22) NOT NULL, restart varchar(22) NOT NULL);";

  private static final int PAGE_RECORDS = 1000;

  /**
   * The first record of each block comes too, so that a stretch with nothing of interest is not
   * read again.
   */
  private static final String RECORDS =
      """
      SELECT TOP (%d) [Current LSN], [Log Record Length], [Log Record],
        CASE WHEN [Log Record Length] > 8000 THEN [RowLog Contents 0] END, CASE WHEN [Log Record Length] > 8000 THEN [RowLog Contents 1] END
      FROM sys.fn_dblog(?, NULL)
      WHERE UPPER([Current LSN]) = ? OR RIGHT([Current LSN], 5) = ':0001' OR (CAST([Flag Bits] AS int) & 5) <> 0
        OR Operation IN ('LOP_COMMIT_XACT', 'LOP_ABORT_XACT') OR Context IN ('LCX_TEXT_MIX', 'LCX_TEXT_TREE')
      """
          .formatted(PAGE_RECORDS);

  private static final String RIVAL =
      """
      IF EXISTS (SELECT 1 FROM sys.databases WHERE name = DB_NAME() AND is_published = 1) SELECT 1
      ELSE IF OBJECT_ID('msdb.dbo.cdc_jobs') IS NULL SELECT 0
      ELSE EXEC ('SELECT 2 * COUNT(*) FROM msdb.dbo.cdc_jobs WHERE database_id = DB_ID() AND job_type = ''capture''')
      """;

  private static final int ANOTHER_READS = 18752;
  private static final int ALREADY_RELEASED = 18768;

  private final Session session;
  private final Registry registry;

  /**
   * A publication's row in {@code broadsheet.log_reader}. It has the last build that passed the
   * self-test.
   */
  record Stored(String fork, String build, Resume resume) {}

  FnDblog(Session session, Registry registry) {
    this.session = session;
    this.registry = registry;
  }

  /** Whether the server has the functions, and the login may use them. */
  boolean isReadable() {
    return session
        .ifAvailable(
            "SELECT TOP (1) 1 FROM sys.fn_dblog(NULL, NULL) CROSS JOIN sys.dm_db_log_stats(DB_ID())",
            row -> true)
        .filter(rows -> !rows.isEmpty())
        .isPresent();
  }

  /** Whoever else releases the log, or would lose what a release discards. */
  Optional<Finding> rival() {
    long rival = session.perform(RIVAL);
    String why = ", and two readers of one log release each other's changes.";
    if (rival == 1) {
      return Optional.of(
          Finding.error(
              Reason.LogReaderAgent,
              "The database has a native publication, whose Log Reader Agent reads its log" + why,
              "Set spec.capture.method to Cdc, which runs beside it."));
    }
    if (rival > 1
        || registry.hasOther(CaptureMethod.Cdc)
        || new Marks(session)
            .all().keySet().stream().anyMatch(it -> !it.startsWith("broadsheet_"))) {
      return Optional.of(
          Finding.error(
              Reason.CaptureJob,
              "The database has a CDC capture job, or change tables that wait for its log" + why,
              "Set spec.capture.method to Cdc. Or, if nothing reads them, disable their capture instances and run EXEC sys.sp_cdc_drop_job N'capture';"));
    }
    return registry.hasOther(CaptureMethod.Log)
        ? Optional.of(
            Finding.error(
                Reason.AnotherLogReader,
                "A publication is already reading this database's log" + why,
                "Unless that is this one, add the tables to it instead."))
        : Optional.empty();
  }

  @Override
  public Bounds bounds() {
    return session
        .query(
            "SELECT log_min_lsn, log_end_lsn, SYSDATETIME() FROM sys.dm_db_log_stats(DB_ID())",
            row ->
                new Bounds(
                    lsn(row.getString(1)),
                    lsn(row.getString(2)),
                    row.getObject(3, LocalDateTime.class)))
        .get(0);
  }

  /**
   * A recent record. The log's end names none yet, and to start at one that does not exist ends the
   * session.
   */
  Lsn lastCheckpoint() {
    return lsn(session.text("SELECT log_checkpoint_lsn FROM sys.dm_db_log_stats(DB_ID())"));
  }

  /** A restore changes it, and uses LSNs again. */
  String fork() {
    return session.text(
        "SELECT CAST(recovery_fork_guid AS varchar(40)) FROM sys.database_recovery_status WHERE database_id = DB_ID()");
  }

  @Override
  public List<LogRecord> read(Lsn from) {
    return session.query(
        RECORDS,
        row -> {
          Lsn lsn = lsn(row.getString(1));
          int length = row.getInt(2) & 0xFFFF;
          byte[] head = row.getBytes(3);
          return length <= LogRecord.CUT
              ? LogRecord.of(lsn, head, 0, head.length, false)
              : LogRecord.ofParts(
                  lsn,
                  length,
                  head,
                  List.of(
                      requireNonNullElse(row.getBytes(4), new byte[0]),
                      requireNonNullElse(row.getBytes(5), new byte[0])));
        },
        from.decimal(),
        from.toString());
  }

  Optional<Stored> stored() {
    return session.first(
        "SELECT fork, build, position, anchor, restart FROM broadsheet.log_reader WHERE id = ?",
        row ->
            new Stored(
                row.getString(1),
                row.getString(2),
                new Resume(lsn(row.getString(3)), lsn(row.getString(4)), lsn(row.getString(5)))),
        id());
  }

  void start(String build, Resume resume) {
    session.perform(
        "DELETE FROM broadsheet.log_reader; INSERT INTO broadsheet.log_reader VALUES (?, ?, ?, ?, ?, ?)",
        id(),
        fork(),
        build,
        resume.position().toString(),
        resume.anchor().toString(),
        resume.restart().toString());
  }

  void tested(String build) {
    session.perform("UPDATE broadsheet.log_reader SET build = ?", build);
  }

  /** It is never moved back, which an instance that has been fenced would otherwise do. */
  @Override
  public void release(Resume resume, Resume earlier) {
    Finding.enforce(rival().stream().toList());
    String position = resume.position().toString();
    if (session.update(
            "UPDATE broadsheet.log_reader SET position = ?, anchor = ?, restart = ? WHERE id = ? AND CAST(position AS varbinary(22)) < ?",
            position,
            resume.anchor().toString(),
            resume.restart().toString(),
            id(),
            position.getBytes(US_ASCII))
        == 1) {
      done(
          "DECLARE @begin binary(10) = ?, @commit binary(10) = ?; EXEC sys.sp_repldone @xactid = @begin, @xact_seqno = @commit, @numtrans = 0, @time = 0, @reset = 0;",
          earlier.anchor().bytes(),
          earlier.position().bytes());
    }
  }

  /** For when nobody reads the log any more. */
  void releaseAll() {
    done(
        "EXEC sys.sp_repldone @xactid = NULL, @xact_seqno = NULL, @numtrans = 0, @time = 0, @reset = 1;");
  }

  /** The session holds the database's one reader's role from the call until the flush. */
  private void done(String call, Object... parameters) {
    try {
      session.perform(call + " EXEC sys.sp_replflush;", parameters);
    } catch (ReplicationException e) {
      if (SqlFaults.number(e) == ANOTHER_READS) {
        throw Reason.AnotherLogReader.fault(
                "Another session has the role of the database's log reader.",
                "Unless that is this publication's last instance, stop it.")
            .as(Fault.Severity.TRANSIENT)
            .exception(e);
      } else if (SqlFaults.number(e) != ALREADY_RELEASED) {
        throw e;
      }
    }
  }

  private String id() {
    return registry.entry().orElseThrow().id();
  }

  private static Lsn lsn(String text) {
    return Lsn.of(new Position(text));
  }
}
