package dev.broadsheet.apply.sink;

import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowText;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.table.TableName;

/** The faults for a row that a sink refuses, which say how to get past it. */
public final class RowFaults {
  private RowFaults() {}

  /** For a command. The refusal has what follows the command's description. */
  public static Fault ofCommand(Change change, CommandName name, Fault refusal) {
    Row row = change.subject();
    String what = change.operation() + " of " + change.table().name();
    String where = " at " + name.position();
    return refusal
        .reworded(
            what
                + (row == null ? "" : " " + RowText.key(change.table(), row))
                + where
                + refusal.cause(),
            what + where + refusal.causeWithoutValues(),
            refusal.remedy()
                + " To pass this row instead, run "
                + Remedies.skipCommand(name.toString())
                + "; or its whole transaction, "
                + Remedies.skipCommand(name.position().text())
                + ".")
        .as(Fault.Severity.PERMANENT);
  }

  public static Fault ofSnapshot(TableName table, Fault refusal, String remedy) {
    return refusal.within(
        "A row in the snapshot of " + table + " was refused. ",
        remedy
            + " Or change the row on the publisher, or leave it out with broadsheet skip and its name as SCHEMA.TABLE#KEY, and run "
            + Remedies.REINITIALIZE_ALL
            + ".");
  }
}
