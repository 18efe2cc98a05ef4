package dev.broadsheet.cli.migrate;

import dev.broadsheet.model.filter.Filter;
import dev.broadsheet.model.table.TableName;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What {@code sp_addarticle} and the calls after it say of one article. */
final class NativeArticle {
  private static final Map<String, String> KINDS =
      Map.of(
          "view schema only",
          "View",
          "indexed view schema only",
          "View",
          "proc schema only",
          "Procedure",
          "proc exec",
          "Procedure",
          "serializable proc exec",
          "Procedure",
          "func schema only",
          "Function");

  private final Options options;
  private final Map<String, String> added = new LinkedHashMap<>();
  private final Set<String> dropped = new LinkedHashSet<>();
  private boolean allColumns;

  NativeArticle(Options options) {
    this.options = options;
    this.allColumns = !options.word("vertical_partition", "false").equals("true");
  }

  Options options() {
    return options;
  }

  /** Takes a call of {@code sp_articlecolumn}. Without a column, it is about them all. */
  void column(Options call) {
    boolean adds = !call.word("operation", "add").equals("drop");
    Optional<String> column = call.text("column").map(WrittenNames::unquoted);
    if (column.isEmpty()) {
      allColumns = adds;
      added.clear();
      dropped.clear();
      return;
    }
    String key = column.get().toLowerCase(Locale.ROOT);
    if (adds) {
      added.put(key, column.get());
      dropped.removeIf(key::equalsIgnoreCase);
    } else {
      added.remove(key);
      dropped.add(column.get());
    }
  }

  TableName source() {
    Optional<TableName> old = options.text("source_table").map(WrittenNames::qualified);
    return new TableName(
        options
            .text("source_owner")
            .map(WrittenNames::unquoted)
            .or(() -> old.map(TableName::schema))
            .orElse("dbo"),
        options
            .text("source_object")
            .map(WrittenNames::unquoted)
            .or(() -> old.map(TableName::name))
            .orElseGet(() -> options.required("article")));
  }

  TableName destination() {
    return new TableName(
        options.text("destination_owner").map(WrittenNames::unquoted).orElse(source().schema()),
        options.text("destination_table").map(WrittenNames::unquoted).orElse(source().name()));
  }

  boolean isTable() {
    return type().contains("logbased");
  }

  /**
   * Its entry in {@code spec.articles}; empty if Broadsheet has nothing like it.
   *
   * @param snapshot whether the publication is of that type, which sends no changes
   * @param procedures whether to keep the procedures that native replication generates
   */
  Optional<Map<String, Object>> toSpec(boolean snapshot, boolean procedures) {
    Map<String, Object> spec = new LinkedHashMap<>();
    spec.put("schema", source().schema());
    spec.put("name", source().name());
    options.ignore(
        "status force_invalidate_snapshot artid auto_identity_range=false identityrangemanagementoption=manual identityrangemanagementoption=none fire_triggers_on_snapshot=false use_default_datatypes=1");
    SchemaOption schema =
        new SchemaOption(
            options.number("schema_option", isTable() ? SchemaOption.TABLE_DEFAULT : 1));
    if (options.text("schema_option").isPresent()) {
      schema.differences(isTable()).forEach(it -> options.note("schema_option", it));
    }
    String before = options.word("pre_creation_cmd", "drop");
    if (before.equals("delete") && options.text("filter_clause").isPresent()) {
      options.note(
          "pre_creation_cmd",
          "deletes only the filter's rows of "
              + source()
              + ". Broadsheet cannot: a copy, a refresh or a repair replaces all of that table's rows.");
    } else if (!before.equals("none")) {
      options.note(
          "pre_creation_cmd",
          "is not carried over: what a subscriber already has is refused. To have it replaced, set existingTables: Replace.");
    }
    if (isTable() && (snapshot || !type().startsWith("indexed"))) {
      table(spec, schema);
      if (snapshot) {
        options.ignore("ins_cmd upd_cmd del_cmd");
      } else {
        new NativeDelivery(options, source(), destination(), schema).addTo(spec, procedures);
      }
      return Optional.of(spec);
    }
    if (!KINDS.containsKey(type())) {
      options.note(
          "type",
          "of "
              + source()
              + " has no counterpart, so the article is left out."
              + (isTable()
                  ? " Publish its tables and its definition, or its rows with SnapshotDiff."
                  : ""));
      return Optional.empty();
    }
    if (type().endsWith("exec")) {
      options.note(
          "type",
          "asks for executions. Only the definition is copied, and what it changes travels as rows.");
    }
    if (!destination().equals(source())) {
      options.note(
          "destination_table", "is not carried over for " + source() + ", which keeps its name.");
    }
    spec.put("kind", KINDS.get(type()));
    return Optional.of(spec);
  }

  /** What would publish too much is written so that it is refused until somebody has looked. */
  private void table(Map<String, Object> spec, SchemaOption schema) {
    if (allColumns ? !dropped.isEmpty() : added.isEmpty()) {
      spec.put("columns", List.of());
      options.note(
          "The script does not list the columns that "
              + source()
              + " publishes. Its columns are left empty, and are refused until you list "
              + (allColumns ? "all but " + String.join(", ", dropped) + "." : "its key."));
    } else if (!allColumns) {
      spec.put("columns", List.copyOf(added.values()));
      options.note(
          "vertical_partition",
          "became a list of just the columns that the script adds. Add any that native replication keeps by itself, such as keys.");
    }
    Optional<String> filter =
        options.text("filter_clause").map(it -> it.strip().replace("\r\n", "\n"));
    if (type().contains("manual") || (filter.isEmpty() && options.text("filter").isPresent())) {
      spec.put("filter", "");
      options.note(
          "The rows of "
              + source()
              + " are chosen by a procedure or view. Its filter is left empty, and is refused until you write or remove it.");
    } else {
      options.ignore("filter filter_owner sync_object sync_object_owner");
      filter.ifPresent(
          it -> {
            spec.put("filter", it);
            check(it);
          });
    }
    if (!schema.copies().isEmpty()) {
      spec.put("copy", schema.copies());
    }
  }

  private void check(String filter) {
    try {
      Filter.parse(filter);

    } catch (IllegalArgumentException e) {
      options.note(
          "filter_clause",
          "of " + source() + " " + e.getMessage() + ". It is refused until you rewrite it.");
    }
  }

  private String type() {
    return options.word("type", "logbased");
  }
}
