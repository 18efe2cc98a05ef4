package dev.broadsheet.sqlserver.capture;

import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.engine.publisher.ChangeStream;
import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.sqlserver.catalog.Field;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.session.Session;
import java.util.List;
import java.util.Optional;

/** A way to capture one publication's changes. */
public interface Method {
  /** The source that stands for the method's switch on the whole database. */
  String DATABASE = "database";

  /** The source that stands for the capture of {@link Registry#MARKER}. */
  String MARKER = "broadsheet_marker";

  CaptureMethod name();

  /** The method's own part of the preflight. */
  List<Finding> check(List<Shape> tables);

  /** What has yet to be switched on for these tables, once the registry exists. */
  List<SetupStep> steps(List<Shape> tables);

  /** Describes tables that have been set up. */
  List<ArticleRecord> enrol(List<Shape> tables);

  /** A position from which every change to enrolled tables is recorded. */
  Position begin(List<ArticleRecord> tables);

  /** Whether an enrolled table's source records all the columns that the table has now. */
  default boolean records(ArticleRecord enrolment, Shape table) {
    return true;
  }

  /** Whether updates and deletes carry the value that a column had before. */
  boolean hasOldValue(Field field);

  /**
   * Whether a column that was added with a default may be captured as NULL, in a row that has not
   * been written since.
   */
  default boolean hidesDefaults() {
    return false;
  }

  /** How it finds the writes that it cannot record, if there are any. */
  default Optional<UnseenWrites> unseenWrites() {
    return Optional.empty();
  }

  /** A sentence that says how to filter by a column that has none. */
  String forOldValues();

  ChangeStream stream(Checkpoint start, Articles articles);

  /**
   * The position of snapshot transactions that began without locks, if they have one in common. A
   * log has none that they can read.
   */
  default Optional<Position> positionOf(List<Session> readers, Runnable begin) {
    return Optional.empty();
  }

  /** Begins snapshot transactions while writers are locked out, and then commits the locker. */
  Position positionUnderLocks(Session locker, List<Session> readers, Runnable begin);

  /**
   * A query for the bytes that the publisher keeps until they are read. Of its log, it tells only
   * whether any reader holds it.
   */
  default String heldBytes() {
    return """
        SELECT 8192 * SUM(CAST(FILEPROPERTY(name, 'SpaceUsed') AS bigint)) FROM sys.database_files
        WHERE type = 1 AND EXISTS (SELECT 1 FROM sys.databases WHERE name = DB_NAME() AND log_reuse_wait_desc = 'REPLICATION')
        """;
  }

  /** Switches off one of Broadsheet's own sources, unless something else has come to need it. */
  void release(String source);
}
