package dev.broadsheet.model.table;

import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;

/** Refuses a publisher's names that differ, but which a subscriber would take for the same. */
public final class NameClashes {
  private final UnaryOperator<TableName> asTable;
  private final UnaryOperator<String> asColumn;
  private final String rule;
  private final Map<TableName, TableName> tables = new HashMap<>();

  /**
   * Takes what the subscriber makes of names.
   *
   * @param rule completes "the subscriber ...", to say why
   */
  public NameClashes(
      UnaryOperator<TableName> asTable, UnaryOperator<String> asColumn, String rule) {
    this.asTable = asTable;
    this.asColumn = asColumn;
    this.rule = rule;
  }

  /** Throws if the table clashes with one admitted earlier, or two of its columns do. */
  public void admit(Table table) {
    TableName other = tables.computeIfAbsent(asTable.apply(table.name()), unused -> table.name());
    if (!other.equals(table.name())) {
      throw clash("The tables " + other + " and " + table.name());
    }
    Map<String, String> columns = new HashMap<>();
    for (Column column : table.columns()) {
      String twin = columns.put(asColumn.apply(column.name()), column.name());
      if (twin != null) {
        throw clash("The columns " + twin + " and " + column.name() + " of " + table.name());
      }
    }
  }

  private ReplicationException clash(String what) {
    return Reason.NameClash.fault(
            what + " would have one name, since the subscriber " + rule + ".",
            "Rename one on the publisher or leave its table out of spec.articles.")
        .exception();
  }
}
