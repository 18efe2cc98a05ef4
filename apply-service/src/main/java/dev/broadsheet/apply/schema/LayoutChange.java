package dev.broadsheet.apply.schema;

import dev.broadsheet.model.change.SkippedRows;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableVersion;
import dev.broadsheet.model.table.TypeKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The steps from a known layout to another.
 *
 * @param renamed the new name for each old one
 * @param added like the two after it, indexes into the new layout
 * @param version the new layout's, which describes each of its own columns
 * @param keepsValues whether the rows are right once the steps have been taken
 */
public record LayoutChange(
    List<String> dropped,
    Map<String, String> renamed,
    List<Integer> added,
    List<Integer> retyped,
    List<Integer> loosened,
    TableVersion version,
    boolean keepsValues) {
  /**
   * Empty unless it is certain which column is which, and that the stream has all that happened to
   * the rows.
   */
  static Optional<LayoutChange> certain(KnownTable known, Table layout) {
    TableVersion was = known.version();
    TableVersion now = layout.version();
    if (!continues(was, now)) {
      return Optional.empty();
    }
    return (now.exact() ? Optional.of(now) : identify(was, layout))
        .map(version -> between(known, layout, version))
        .filter(LayoutChange::keepsValues);
  }

  /** Whether the stream has every change to the rows between two versions. */
  public static boolean continues(TableVersion was, TableVersion now) {
    boolean rewritten =
        !was.storage().equals(now.storage()) && !was.definition().equals(now.definition());
    return !rewritten
        && was.table().equals(now.table())
        && SkippedRows.continues(was.capturePeriod(), now.capturePeriod());
  }

  /**
   * The steps to a snapshot's layout, whatever becomes of the values. Columns of another table go
   * by name.
   */
  static LayoutChange toSnapshot(KnownTable known, Table layout) {
    return between(known, layout, layout.version());
  }

  /** What adding a column gave the rows that were there; null also if that is not known. */
  byte @Nullable [] fill(Column added) {
    return version
        .column(added.name())
        .map(TableVersion.ColumnVersion::fill)
        .map(fill -> fill.value(added.type().kind()))
        .orElse(null);
  }

  /** Only its drops and renames, for a table whose definition gives it the rest. */
  LayoutChange withoutNewTypes() {
    return new LayoutChange(
        dropped, renamed, List.of(), List.of(), List.of(), version, keepsValues);
  }

  boolean isEmpty() {
    return dropped.isEmpty()
        && renamed.isEmpty()
        && added.isEmpty()
        && retyped.isEmpty()
        && loosened.isEmpty();
  }

  private static LayoutChange between(KnownTable known, Table layout, TableVersion version) {
    boolean sameTable =
        known.version().table().equals(version.table()) && !version.table().isEmpty();
    Map<String, Column> left = new LinkedHashMap<>();
    known.columns().forEach(column -> left.put(column.name(), column));
    Map<Integer, String> names = new HashMap<>();
    known
        .version()
        .columns()
        .forEach(columnVersion -> names.put(columnVersion.id(), columnVersion.name()));
    Map<String, String> renamed = new LinkedHashMap<>();
    List<Integer> added = new ArrayList<>();
    List<Integer> retyped = new ArrayList<>();
    List<Integer> loosened = new ArrayList<>();
    boolean keepsValues = true;
    for (int i = 0; i < layout.columns().size(); i++) {
      Column column = layout.columns().get(i);
      Optional<TableVersion.ColumnVersion> columnVersion = version.column(column.name());
      Column old =
          left.remove(
              sameTable ? columnVersion.map(it -> names.get(it.id())).orElse("") : column.name());
      if (old == null) {
        added.add(i);
        // One that was there before, unpublished, has values of its own.
        keepsValues &=
            columnVersion
                .filter(it -> it.id() > known.version().lastId())
                .map(TableVersion.ColumnVersion::fill)
                .isPresent();
        continue;
      }
      if (!old.name().equals(column.name())) {
        renamed.put(old.name(), column.name());
      }
      if (!old.type().equals(column.type())) {
        retyped.add(i);
        // Where no rewrite shows, the values may have been rounded by a type in between.
        keepsValues &=
            onlyWidens(old.type(), column.type())
                && (!version.storage().isEmpty() || old.type().scale() == 0);
      }
      if (known
              .version()
              .column(old.name())
              .filter(TableVersion.ColumnVersion::required)
              .isPresent()
          && columnVersion.filter(it -> !it.required()).isPresent()) {
        loosened.add(i);
      }
    }
    return new LayoutChange(
        List.copyOf(left.keySet()), renamed, added, retyped, loosened, version, keepsValues);
  }

  /** A wider type of fixed width pads its values, and one of another name may convert them. */
  private static boolean onlyWidens(ColumnType from, ColumnType to) {
    UnaryOperator<String> bare = declaration -> declaration.replaceAll("\\(.*?\\)", "");
    boolean sameFamily =
        bare.apply(from.declaration()).equals(bare.apply(to.declaration()))
            && !to.declaration().matches("n?char\\(.*");
    return to.holds(from)
        && (sameFamily || to.kind() == TypeKind.INTEGER || to.kind() == TypeKind.DECIMAL);
  }

  /**
   * Finds the ids of a layout that stood somewhere between a known version and a later one.
   *
   * <p>It has every column that both have, under a name from either, in the order of their ids; and
   * of the later one's new columns, the first few.
   */
  static Optional<TableVersion> identify(TableVersion was, Table layout) {
    TableVersion now = layout.version();
    Map<Integer, TableVersion.ColumnVersion> later = new TreeMap<>();
    now.columns().forEach(columnVersion -> later.put(columnVersion.id(), columnVersion));
    List<TableVersion.ColumnVersion> columnVersions = new ArrayList<>();
    for (String name : layout.columnNames()) {
      List<Integer> ids =
          Stream.concat(was.column(name).stream(), now.column(name).stream())
              .map(TableVersion.ColumnVersion::id)
              .distinct()
              .toList();
      if (ids.size() != 1) {
        return Optional.empty();
      }
      TableVersion.ColumnVersion columnVersion =
          Optional.ofNullable(later.get(ids.get(0))).or(() -> was.column(name)).orElseThrow();
      columnVersions.add(
          new TableVersion.ColumnVersion(
              columnVersion.id(),
              name,
              columnVersion.required(),
              columnVersion.hasOldValue(),
              columnVersion.fill()));
    }
    List<Integer> ids = columnVersions.stream().map(TableVersion.ColumnVersion::id).toList();
    List<Integer> sorted = ids.stream().distinct().sorted().toList();
    List<Integer> oldIds = was.columns().stream().map(TableVersion.ColumnVersion::id).toList();
    List<Integer> newHere = sorted.stream().filter(id -> !oldIds.contains(id)).toList();
    List<Integer> newLater = later.keySet().stream().filter(id -> !oldIds.contains(id)).toList();
    // A column that is gone may have had any name meanwhile, so only a count can say whether this
    // is one.
    long kept = oldIds.stream().filter(later::containsKey).count();
    long possible = (long) oldIds.size() + now.lastId() - was.lastId();
    boolean noneMistaken =
        oldIds.isEmpty()
            || possible == later.size()
            || ids.size() == kept
            || ids.size() == possible;
    boolean fits =
        (layout.partitions().isEmpty() ? ids.equals(sorted) : ids.size() == sorted.size())
            && oldIds.stream().filter(later::containsKey).allMatch(ids::contains)
            && newLater.subList(0, newHere.size()).equals(newHere)
            && noneMistaken;
    int lastId =
        oldIds.isEmpty() && newHere.equals(newLater)
            ? now.lastId()
            : Stream.concat(ids.stream(), Stream.of(was.lastId()))
                .max(Integer::compare)
                .orElseThrow();
    return fits ? Optional.of(now.withColumns(columnVersions, lastId)) : Optional.empty();
  }
}
