package dev.broadsheet.apply.share;

import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.table.TableName;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** What the status says of a table from which a subscription may not delete. */
final class ShareNotices {
  static final String SEPARATE =
      "To separate them, give each article a filter that selects only its own rows by published columns, with no < or > on text; or give each mapping its own constants, or its own table.";

  private ShareNotices() {}

  static String unknown(TableName target, List<Rival> rivals) {
    return writers(target, rivals)
        + ", and nothing tells their rows apart. So only a command that names a row deletes it: a truncation, reload or repair deletes none, and a validation reports none as extra. "
        + (rivals.stream().allMatch(Rival::gone) ? "" : SEPARATE + " ")
        + abandoned(rivals);
  }

  static String kept(TableName target) {
    return target
        + " has rows that ignoreDeletes kept, which cannot be told from wrong ones. So a truncation, reload or repair deletes no row there. To end that, delete the rows that the publisher lacks yourself, and run "
        + Remedies.REPAIR_ALL
        + ".";
  }

  static String left(TableName target, List<Rival> rivals) {
    return (rivals.isEmpty() ? target.toString() : writers(target, rivals) + ", and")
        + " has rows that the publisher lacks, and that were not deleted since they may be another subscription's. "
        + (rivals.isEmpty()
            ? "To delete them, run " + Remedies.REPAIR_ALL + "."
            : "No filter selects them, or more than one does. "
                + SEPARATE
                + " If they are nobody's, move or delete them and run "
                + Remedies.VALIDATE
                + ".");
  }

  /** For a first copy that has met a row with one of its keys. */
  static Fault keyTaken(TableName target, List<Rival> rivals) {
    return Reason.SharedTable.fault(
        writers(target, rivals)
            + ", and has another row under a key of this subscription's first copy.",
        "Give each mapping its own constants, or its own table. If the publishers' keys cannot be the same, run "
            + Remedies.command("reinitialize SUBSCRIPTION --no-wait")
            + " and "
            + Remedies.REPAIR_ALL
            + ", which overwrites such rows and records them.");
  }

  static String writers(TableName target, List<Rival> rivals) {
    if (rivals.isEmpty()) {
      return target + " was also written by another Subscription";
    }
    Rival first = first(rivals);
    return target
        + (first.gone() ? " was" : " is")
        + " also written by the Subscription "
        + first.claim().subscription()
        + (rivals.size() > 1 ? " and " + (rivals.size() - 1) + " more" : "");
  }

  static String abandoned(List<Rival> rivals) {
    Rival first = first(rivals);
    if (!first.gone()) {
      return "If that Subscription is gone for good, run DELETE FROM broadsheet.position WHERE subscription = '"
          + first.uid()
          + "'; on the subscriber.";
    }
    return "That Subscription is gone. Move or delete its rows, and run "
        + Remedies.VALIDATE
        + (first.keptRows()
            ? "."
            : "; or, to have them deleted and recorded, run " + Remedies.REPAIR_ALL + ".");
  }

  private static Rival first(List<Rival> rivals) {
    return Collections.min(rivals, Comparator.comparing(Rival::gone));
  }
}
