package dev.broadsheet.apply.sink;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowText;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.resources.Requests;
import java.util.stream.Stream;

/** The faults for a row that a sink refuses, which say how to get past it. */
public final class RowFaults {
  private RowFaults() {}

  /**
   * For a command. Its transaction is rolled back, so the rows of it that were passed already have
   * to be named again.
   *
   * @param refusal has what follows the command's description
   */
  public static Fault ofCommand(
      SubscriptionEntry subscription, Change change, CommandName name, Fault refusal) {
    String skips =
        Stream.concat(
                subscription.requests().skipped().stream()
                    .filter(it -> it.position().equals(name.position())),
                Stream.of(name))
            .map(CommandName::toString)
            .collect(joining(","));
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
            "%s To pass this row instead: kubectl annotate --overwrite -n %s bsub %s '%s=%s'"
                .formatted(
                    refusal.remedy(),
                    subscription.meta().namespace(),
                    subscription.meta().name(),
                    Requests.SKIP,
                    skips))
        .as(Fault.Severity.PERMANENT);
  }

  public static Fault ofSnapshot(TableName table, Fault refusal, String remedy) {
    return refusal.within(
        "A row in the snapshot of " + table + " was refused. ",
        remedy
            + " Or change the row on the publisher, or name it in the Publication's broadsheet.dev/skip, and annotate the Subscription with a new value of broadsheet.dev/reinitialize.");
  }
}
