package dev.broadsheet.apply.definition;

import dev.broadsheet.engine.subscriber.SchemaEditor;
import dev.broadsheet.engine.subscriber.SchemaStep;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.table.Element;

/** How much of a definition is carried, which depends on where the table's rows stand to it. */
public enum Scope {
  /** The definition may be from later than the rows. Only what lets more rows in is done. */
  LOOSEN,
  /**
   * The rows are about to be replaced or corrected, so columns change whatever that does to them.
   */
  COLUMNS,
  /** A new table, before its rows. */
  CREATE,
  /** A table that has just been loaded. */
  LOADED,
  /** The publisher had the definition when it had the rows. */
  WHOLE;

  boolean takes(SchemaDiff.Staged staged, SchemaEditor editor) {
    SchemaStep step = staged.step();
    Element it = step.element();
    if (step.action() == SchemaStep.Action.DROP && it.kind() == Element.Kind.COLUMN) {
      return this == COLUMNS;
    }
    // One failure would undo the other tables of the transaction.
    boolean safe =
        editor.survivesFailure() || !it.optional() || step.action() != SchemaStep.Action.CREATE;
    return switch (this) {
      case LOOSEN -> loosens(staged);
      case COLUMNS -> loosens(staged) || staged.stage() == SchemaDiff.Stage.COLUMNS;
      case CREATE ->
          safe && (staged.stage() != SchemaDiff.Stage.INDEXES || editor.precedesRows(it));
      case LOADED -> safe;
      case WHOLE -> true;
    };
  }

  /** Whether no row may be written until a step has been taken. */
  boolean requires(SchemaDiff.Staged staged, Fault failure) {
    SchemaStep step = staged.step();
    boolean drops = step.action() == SchemaStep.Action.DROP;
    if (this == WHOLE
        || staged.stage() == SchemaDiff.Stage.DROP_UNUSED
        || (!drops && step.kind() == Element.Kind.PARENT)
        || (drops && step.kind() == Element.Kind.COLUMN)) {
      return false;
    }
    return step.kind() == Element.Kind.COLUMN
        || (drops && (this == COLUMNS || (this == LOOSEN && step.kind() != Element.Kind.NOT_NULL)))
        || ((step.action() != SchemaStep.Action.RENAME || step.kind().isShared())
            && !drops
            && !step.element().optional())
        || failure.is(Reason.DuplicateKey);
  }

  private static boolean loosens(SchemaDiff.Staged staged) {
    SchemaStep step = staged.step();
    return switch (staged.stage()) {
      case DROP ->
          step.kind() != Element.Kind.DEFAULT && step.kind() != Element.Kind.OWNED_SEQUENCE;
      case FREE_NAMES -> step.kind() != Element.Kind.GENERATED;
      case RENAME, CREATE_TYPES, ADD_MEMBERS -> true;
      case RENAME_MEMBERS -> step.kind().isShared();
      default -> false;
    };
  }
}
