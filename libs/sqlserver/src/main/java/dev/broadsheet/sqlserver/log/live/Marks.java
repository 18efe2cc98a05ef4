package dev.broadsheet.sqlserver.log.live;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.model.table.TableName;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.catalog.SwitchedPartitions;
import dev.broadsheet.sqlserver.cdc.CdcSwitch;
import dev.broadsheet.sqlserver.session.Session;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Has the server log whole rows of a table. That is what enabling CDC does; with its jobs gone, the
 * change table stays empty.
 */
record Marks(Session session) {
  private static final String DROP_JOBS =
      Stream.of("capture", "cleanup")
          .map(
              job ->
                  " IF OBJECT_ID('msdb.dbo.cdc_jobs') IS NOT NULL EXEC ('IF EXISTS (SELECT 1 FROM msdb.dbo.cdc_jobs WHERE database_id = DB_ID() AND job_type = ''"
                      + job
                      + "'') EXEC sys.sp_cdc_drop_job N''"
                      + job
                      + "''');")
          .collect(joining());

  static String instance(int table) {
    return "broadsheet_log_" + table;
  }

  /**
   * The server adds and starts a capture job whenever it finds none, which would release log that
   * is still needed. So it is given one that does not run.
   */
  static String enable(TableName table, String instance) {
    return "IF EXISTS (SELECT 1 FROM cdc.change_tables) EXEC sys.sp_cdc_add_job @job_type = N'capture', @start_job = 0; "
        + CdcSwitch.enable(table, instance)
        + DROP_JOBS;
  }

  /** When each capture instance was created, by its name. */
  Map<String, String> all() {
    return session.test("OBJECT_ID('cdc.change_tables') IS NULL")
        ? Map.of()
        : session.map(
            "SELECT capture_instance, create_date FROM cdc.change_tables",
            row -> row.getString(1),
            row -> row.getString(2));
  }

  /** Empty if the table is not marked, or has come to be stored in a way that cannot be read. */
  Optional<Stamp> stamp(Shape table, Map<String, String> instances) {
    List<Storage> storage = Storage.of(session, table);
    return Optional.ofNullable(instances.get(instance(table.id())))
        .filter(unused -> storage.stream().noneMatch(Storage::compressed))
        .map(created -> Stamp.of(created, table, storage));
  }

  /**
   * The table's stamp now, unless some of its changes since an earlier one cannot be read from the
   * log. SWITCH gives a partition to another table.
   */
  Optional<Stamp> continuing(Stamp earlier, Shape table, Map<String, String> instances) {
    String ids = earlier.partitions().keySet().stream().map(String::valueOf).collect(joining(", "));
    return stamp(table, instances)
        .filter(earlier::leadsTo)
        .filter(unused -> !SwitchedPartitions.any(session, ids, table.id()));
  }
}
