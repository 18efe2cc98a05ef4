package dev.broadsheet.apply.definition;

import dev.broadsheet.engine.subscriber.SchemaEditor;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Element;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import java.util.List;
import java.util.function.Consumer;

/** Runs the statements of a snapshot of format 1, which has no other elements. */
final class FirstStatements {
  private FirstStatements() {}

  /**
   * A type that is there already refuses its statement, and so does the table if it is missing.
   *
   * @param alter runs changes to the table
   * @return whether there were any
   */
  static boolean run(
      TableDefinition table,
      Scope scope,
      SchemaEditor editor,
      Consumer<Runnable> alter,
      List<String> leftOut) {
    List<Element> statements =
        table.all(Element.Kind.STATEMENT).stream()
            .filter(
                it ->
                    !it.id().equals("SCHEMA")
                        && scope == (it.owner().isEmpty() ? Scope.CREATE : Scope.LOADED))
            .toList();
    if (!statements.isEmpty()) {
      alter.accept(() -> statements.forEach(it -> run(table.name(), it, editor, leftOut)));
    }
    return !statements.isEmpty();
  }

  private static void run(TableName table, Element it, SchemaEditor editor, List<String> leftOut) {
    try {
      editor.run(it.schema(), List.of(it.body()));
    } catch (ReplicationException e) {
      if (e.fault().severity() == Fault.Severity.TRANSIENT) {
        throw e;
      } else if (it.optional()) {
        leftOut.add(
            "Not created, since the subscriber lacks something that it uses or has its name: "
                + it.body());
      } else if (it.id().equals("TABLE") || it.id().equals("INDEX")) {
        throw SchemaFaults.cannotCreate(table, List.of(it.body()), e);
      }
    }
  }
}
