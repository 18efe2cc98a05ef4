package dev.broadsheet.apply.share;

import dev.broadsheet.model.table.TableName;
import dev.broadsheet.resources.Requests;
import java.util.List;

/** What the status says of a table from which a subscription may not delete. */
final class ShareNotices {
  static final String SEPARATE =
      "To separate them, give each article a filter that selects only its own rows by published columns, with no < or > on text; or give each mapping its own constants, or its own table.";

  private ShareNotices() {}

  static String unknown(TableName target, List<OtherSubscriptions.Rival> rivals) {
    return writers(target, rivals)
        + ", and nothing tells their rows apart. So only a command that names a row deletes it: a truncation, reload or repair deletes none, and a validation reports none as extra. "
        + SEPARATE
        + abandoned(rivals);
  }

  static String kept(TableName target) {
    return target
        + " has rows that ignoreDeletes kept, which cannot be told from wrong ones. So a truncation, reload or repair deletes no row there. To end that, delete the rows that the publisher lacks yourself, and annotate the Subscription with "
        + Requests.REPAIR
        + ".";
  }

  /** Takes whether the whole table is the subscription's by now. */
  static String left(TableName target, boolean alone) {
    return target
        + " has rows that the publisher lacks, and that were not deleted since they may be another subscription's. "
        + (alone
            ? "None other writes it now: to delete them, annotate the Subscription with "
                + Requests.REPAIR
                + "."
            : "No filter selects them, or more than one does. "
                + SEPARATE
                + " If they are nobody's, move or delete them and validate.");
  }

  static String writers(TableName target, List<OtherSubscriptions.Rival> rivals) {
    return target
        + " is also written by the Subscription "
        + rivals.get(0).claim().subscription()
        + (rivals.size() > 1 ? " and " + (rivals.size() - 1) + " more" : "");
  }

  static String abandoned(List<OtherSubscriptions.Rival> rivals) {
    return " If that Subscription is gone for good, run DELETE FROM broadsheet.position WHERE subscription = '"
        + rivals.get(0).uid()
        + "'; on the subscriber.";
  }
}
