package dev.broadsheet.jdbc;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.model.delivery.Call;
import dev.broadsheet.model.delivery.KeyOrder;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import java.util.List;
import java.util.stream.Stream;

/** What can be wrong with a subscriber's procedure, on any engine. */
public record ProcedureFaults(TableName procedure, Table layout, Call call) {
  /** How many parameters it must have. */
  public int arity() {
    return call.parameters(layout, KeyOrder.COLUMNS).size() + (call.hasBitmap() ? 1 : 0);
  }

  public ReplicationException missing() {
    return Reason.ProcedureNotFound.fault(
            "The subscriber has no procedure " + procedure + ".",
            "Create it " + signature() + ", or correct the article's delivery.")
        .exception();
  }

  public ReplicationException miscounted() {
    return mismatch("does not have " + arity() + " parameters");
  }

  /** Takes a parameter's index and its type. */
  public ReplicationException narrow(int parameter, String type) {
    return mismatch(
        "has the type "
            + type
            + " for parameter "
            + (parameter + 1)
            + ", which could change a value");
  }

  /** Takes what the engine writes before a parameter's name. */
  public ReplicationException unknownKeyOrder(String sigil) {
    List<Call.Parameter> key = call.keyParameters(layout, KeyOrder.COLUMNS);
    return Reason.ProcedureMismatch.fault(
            "The subscriber's procedure "
                + procedure
                + " does not show whether it takes the key of "
                + layout.name()
                + " in the order of the columns or of the index, and the wrong one would change another row.",
            "Declare its key parameters in this order and with these names: "
                + key.stream()
                    .map(
                        it ->
                            sigil + it.name() + " for " + layout.columns().get(it.column()).name())
                    .collect(joining(", "))
                + ". Or name each after its column.")
        .exception();
  }

  public ReplicationException noRow(ReplicationException e) {
    String cause = procedure + " found no row, or more than one (SQL Server's 20598).";
    return Reason.RowNotFound.fault(
            cause, cause, "Put that row back on the subscriber, once; replication then goes on.")
        .exception(e);
  }

  private ReplicationException mismatch(String clause) {
    return Reason.ProcedureMismatch.fault(
            "The subscriber's procedure " + procedure + " " + clause + ".",
            "Define it "
                + signature()
                + (call.procedure() == null ? ", or drop it to have it generated." : "."))
        .exception();
  }

  private String signature() {
    return Stream.concat(
            call.parameters(layout, KeyOrder.COLUMNS).stream()
                .map(
                    it -> {
                      Column column = layout.columns().get(it.column());
                      return (it.old() ? "old " : "")
                          + column.name()
                          + " "
                          + column.type().declaration();
                    }),
            call.hasBitmap()
                ? Stream.of("a bitmap of " + Call.bitmapBytes(layout) + " bytes")
                : Stream.<String>empty())
        .collect(joining(", ", "for " + call.syntax() + " of " + layout.name() + ", with (", ")"));
  }
}
