package dev.broadsheet.sqlserver.log.live;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.sqlserver.capture.Registry;
import dev.broadsheet.sqlserver.catalog.Platform;
import dev.broadsheet.sqlserver.catalog.Relation;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.cdc.CdcSwitch;
import dev.broadsheet.sqlserver.log.row.RowEdit;
import dev.broadsheet.sqlserver.log.row.RowEdits;
import dev.broadsheet.sqlserver.log.row.StoredTable;
import dev.broadsheet.sqlserver.session.OwnSchema;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sql;
import dev.broadsheet.sqlserver.type.ValueReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Proves the decoder against a server: what it makes of a scratch table's log has to be what
 * queries show of the table.
 */
record SelfTest(Session session, FnDblog server) {
  private static final TableName TABLE = new TableName("broadsheet", "self_test");
  private static final String INSTANCE = "broadsheet_self_test";

  /** A type, and a value of it. */
  private static final List<List<String>> SAMPLES =
      Stream.of(
              "bit|1",
              "bit|0",
              "tinyint|200",
              "smallint|-12345",
              "bigint|-1234567890123",
              "decimal(9, 2)|-1234567.89",
              "decimal(38, 10)|1234567890123456789012345678.0123456789",
              "money|-922337203685477.5807",
              "smallmoney|214748.3647",
              "real|3.14159",
              "float|1.0000000000000002e0",
              "date|'2031-03-30'",
              "time(0)|'02:30:01'",
              "time(7)|'23:59:59.9999999'",
              "smalldatetime|'2031-03-30T02:30:00'",
              "datetime|'1753-01-01T02:30:00.997'",
              "datetime2(3)|'2031-03-30T02:30:00.12'",
              "datetimeoffset(7)|'2031-03-30T02:30:00.1234567-05:45'",
              "uniqueidentifier|'6F9619FF-8B86-D011-B42D-00C04FC964FF'",
              "char(5) COLLATE Latin1_General_CI_AS|N'é€'",
              "varchar(9) COLLATE Latin1_General_CI_AS|N'élan'",
              "nchar(3)|N'日本'",
              "nvarchar(9)|N'Grüße'",
              "binary(4)|0xDEAD",
              "varbinary(9)|0x0102",
              "sql_variant|CAST(-1.5 AS decimal(5, 2))",
              "sql_variant|N'ü'",
              "sql_variant|CAST('2031-03-30T02:30:00.997' AS datetime)",
              "xml|N'<a xmlns:p=\"u\" p:b=\"&quot;\"><c/>x &amp; y<!--z--></a>'",
              "varbinary(max)|CAST(REPLICATE(CAST('ab' AS varchar(max)), 5000) AS varbinary(max))",
              "nvarchar(9)|N''")
          .map(it -> List.of(it.split("\\|", -1)))
          .toList();

  private static final String WORK =
      """
      INSERT INTO %1$s VALUES (1, 0, %2$s);
      INSERT INTO %1$s (id) VALUES (2), (3), (4);
      BEGIN TRANSACTION;
        UPDATE %1$s SET n = 1 WHERE id IN (1, 2);
        SAVE TRANSACTION undone;
          UPDATE %1$s SET n = 2 WHERE id = 2;
          DELETE FROM %1$s WHERE id = 1;
        ROLLBACK TRANSACTION undone;
        BEGIN TRY INSERT INTO %1$s (id) VALUES (0), (2); END TRY BEGIN CATCH END CATCH;
        DELETE FROM %1$s WHERE id = 3;
        UPDATE %1$s SET id = 5 WHERE id = 4;
      COMMIT;
      BEGIN TRANSACTION; INSERT INTO %1$s (id) VALUES (6); ROLLBACK;
      INSERT INTO %1$s (id) VALUES (3);
      """;

  void run() {
    drop();
    String name = Sql.name(TABLE);
    session.execute(
        "CREATE TABLE "
            + name
            + " (id int PRIMARY KEY, n int, "
            + IntStream.range(0, SAMPLES.size())
                .mapToObj(i -> "c" + i + " " + SAMPLES.get(i).get(0))
                .collect(joining(", "))
            + ")");
    session.execute(Marks.enable(TABLE, INSTANCE));
    Shape shape = Shape.of(session, Relation.find(session, TABLE).orElseThrow());
    Storage storage = Storage.of(session, shape).get(0);
    StoredTable stored =
        new StoredTable(
            TABLE.toString(),
            Storage.columns(session, shape, storage.places()),
            new Collations(session));
    Map<String, Row> decoded = new HashMap<>();
    new Search(server)
        .run(
            () -> {
              session.execute(
                  WORK.formatted(
                      name, SAMPLES.stream().map(it -> it.get(1)).collect(joining(", "))));
              return Registry.mark(session);
            },
            transaction -> {
              RowEdits edits =
                  new RowEdits(
                      transaction,
                      (partition, lsn) -> partition == storage.partition() ? stored : null,
                      value ->
                          session
                              .query(
                                  "SELECT CAST("
                                      + Sql.name(shape.travelling().get(value.column()).name())
                                      + " AS varbinary(max)) FROM "
                                      + name
                                      + " WHERE id = 1",
                                  found -> found.getBytes(1))
                              .get(0));
              for (RowEdit edit = edits.next(); edit != null; edit = edits.next()) {
                require(
                    transaction.counted() && edit.whole(),
                    "the change at " + edit.source().lsn() + " is not logged whole");
                apply(edit, decoded);
              }
            });
    ValueReader reader = new ValueReader(shape.layout().columns());
    List<Row> rows =
        session.query(
            "SELECT " + reader.select("t") + " FROM " + name + " AS t",
            row -> new Row(reader.read(row, 1)));
    drop();
    require(
        rows.stream().map(SelfTest::id).collect(toSet()).equals(decoded.keySet()),
        "its log gives the rows " + decoded.keySet());
    for (Row row : rows) {
      for (int i = 0; i < row.size(); i++) {
        require(
            row.agrees(requireNonNull(decoded.get(id(row))), new int[] {i}),
            "a value of type " + shape.travelling().get(i).type().bare() + " is decoded wrongly");
      }
    }
  }

  void drop() {
    if (OwnSchema.has(session, TABLE.name())) {
      CdcSwitch.of(session).release(INSTANCE);
      session.execute("DROP TABLE " + Sql.name(TABLE));
    }
  }

  private void apply(RowEdit edit, Map<String, Row> rows) {
    Row old = edit.before() == null ? null : rows.remove(id(edit.before()));
    Row after = edit.after();
    require(
        (old != null || edit.before() == null)
            && (after == null
                || rows.put(id(after), old == null ? after : after.over(old)) == null),
        "the change at " + edit.source().lsn() + " does not follow from those before it");
  }

  private static String id(Row row) {
    return new String(requireNonNull(row.get(0)), US_ASCII);
  }

  private void require(boolean holds, String otherwise) {
    if (!holds) {
      throw Reason.SelfTestFailed.fault(
              "SQL Server "
                  + Platform.of(session).version()
                  + " does not write its log as Broadsheet reads it: in a scratch table, "
                  + otherwise
                  + ".",
              "Use another capture method, and report this with the server's version.")
          .exception();
    }
  }
}
