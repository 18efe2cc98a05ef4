package dev.broadsheet.sqlserver.subscriber;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.jdbc.CommonFaults;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.sqlserver.catalog.Field;
import dev.broadsheet.sqlserver.catalog.Index;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.type.SqlType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Inserts rows: by bulk copy straight into the table where that is exact, else through a stage. */
final class Inserter {
  /** Those that are sent in their own family. Times and GUIDs go as text, which takes a CAST. */
  private static final Set<String> DIRECT =
      Set.of(
          "bit",
          "tinyint",
          "smallint",
          "int",
          "bigint",
          "decimal",
          "numeric",
          "real",
          "float",
          "char",
          "varchar",
          "nchar",
          "nvarchar",
          "binary",
          "varbinary");

  private final Session session;
  private final Target target;
  private final int[] written;
  private final boolean direct;

  Inserter(Session session, Target target) {
    this.session = session;
    this.target = target;
    this.written = target.written();
    // The driver miscounts columns that are hidden or computed, and reports no dropped duplicate.
    // Keeping NULLs might also keep a column of the subscriber's own from its default.
    // A node's trigger has to count every row, which a plain INSERT leaves in no doubt.
    this.direct =
        !target.triggered()
            && Arrays.stream(written).allMatch(i -> DIRECT.contains(target.type(i).name()))
            && written.length == target.shape().fields().stream().filter(Field::isWritable).count()
            && target.shape().fields().stream()
                .noneMatch(
                    it ->
                        it.is(Field.Trait.HIDDEN)
                            || it.is(Field.Trait.COMPUTED)
                            || it.is(Field.Trait.COLUMN_SET))
            && target.shape().indexes().stream().noneMatch(Index::ignoresDuplicates);
  }

  /** Takes the foreign keys that are not to be checked. */
  void insert(List<Row> rows, List<ForeignKey> unchecked) {
    Feed feed = new Feed(target, rows.size());
    String values =
        Arrays.stream(written).mapToObj(i -> feed.values("v", i, rows)).collect(joining(", "));
    if (direct && (!Staged.isInline(feed) || !unchecked.isEmpty()) && codePagesPlayNoPart(rows)) {
      copy(feed, unchecked.isEmpty());
      return;
    }
    String columns = Arrays.stream(written).mapToObj(target::name).collect(joining(", "));
    long[] inserted = {0};
    ForeignKey.without(
        session,
        unchecked,
        () ->
            Staged.together(
                session,
                feed,
                source -> {
                  String sql =
                      "INSERT INTO "
                          + target.table()
                          + " ("
                          + columns
                          + ") SELECT "
                          + values
                          + " FROM "
                          + source.sql()
                          + "; SELECT @@ROWCOUNT";
                  inserted[0] +=
                      session.perform(target.withIdentityInsert(sql), source.parameters());
                  return true;
                }));
    if (inserted[0] != rows.size()) {
      String cause = "An index of " + target.shape().name() + " with IGNORE_DUP_KEY dropped a row.";
      throw CommonFaults.rowRejected(true, cause, cause).exception();
    }
  }

  private void copy(Feed feed, boolean checked) {
    List<Feed.Lane> lanes = new ArrayList<>(feed.lanes());
    int[] places = new int[written.length];
    for (int i = 0; i < written.length; i++) {
      SqlType type = target.type(written[i]);
      places[i] = 1 + target.shape().fields().indexOf(target.matched().get(written[i]));
      if (type.hasCodePage()) {
        lanes.set(
            i,
            new Feed.Lane(
                lanes.get(i).name(),
                new SqlType("varchar", type.size(), 0),
                lanes.get(i).values()));
      }
    }
    BulkCopy.write(session, target.table(), lanes, places, checked);
  }

  /** The driver would encode other characters with the JDK's tables, which have holes. */
  private boolean codePagesPlayNoPart(List<Row> rows) {
    return Arrays.stream(written)
        .filter(i -> target.type(i).hasCodePage())
        .allMatch(i -> rows.stream().allMatch(row -> isAscii(row.get(i))));
  }

  private static boolean isAscii(byte @Nullable [] value) {
    return value == null || IntStream.range(0, value.length).allMatch(at -> value[at] >= 0);
  }
}
