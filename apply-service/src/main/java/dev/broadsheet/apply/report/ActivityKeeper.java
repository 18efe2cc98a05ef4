package dev.broadsheet.apply.report;

import dev.broadsheet.apply.activity.Activity;
import dev.broadsheet.apply.lifecycle.Check;
import dev.broadsheet.apply.stream.ApplySession;
import dev.broadsheet.protocol.progress.OperationRecord;
import dev.broadsheet.resources.Validation;
import dev.broadsheet.runtime.work.Run;
import java.util.Locale;
import java.util.Optional;

/**
 * Adds what each of a session's transactions has done to the subscription's activity and history.
 * The stream's also stores that activity.
 */
final class ActivityKeeper implements ApplySession.Participant {
  private final ApplySession session;
  private final Activity activity;
  private final boolean stores;
  private final Run run;
  private final Runnable changed;
  private Optional<Activity.Stored> storing = Optional.empty();
  private boolean checking;

  ActivityKeeper(
      ApplySession session, Activity activity, boolean stores, Run run, Runnable changed) {
    this.session = session;
    this.activity = activity;
    this.stores = stores;
    this.run = run;
    this.changed = changed;
    this.checking = stores && session.lifecycle().state().running().isPresent();
    if (stores) {
      activity.resume(
          session.records().get(Activity.RECORD, Activity.Stored.class), session.clock().instant());
    }
  }

  @Override
  public void beforeCommit() {
    if (stores) {
      storing = activity.due(session.activity(), session.clock().instant());
      storing.ifPresent(it -> session.records().putAside(Activity.RECORD, it));
    }
  }

  @Override
  public void committed() {
    if (activity.add(session.activity())) {
      changed.run();
    }
    storing.ifPresent(it -> activity.stored(it, session.clock().instant()));
    session.activity().notes().forEach(it -> run.operation(it.type(), it.message()));
    Check check = stores ? session.lifecycle().state().check() : null;
    if (check != null && checking && !check.running()) {
      run.operation(
          check.repair() ? OperationRecord.Type.Repaired : OperationRecord.Type.Validated,
          outcome(check));
    }
    checking = check != null && check.running();
  }

  private static String outcome(Check check) {
    Validation result = check.status();
    String what = check.repair() ? "The repair" : "The validation";
    return result.result() == Validation.Result.Failed
        ? what + " has failed. " + result.message()
        : String.format(
            Locale.ROOT,
            "%s has ended. Rows compared: %,d; %s: %,d.",
            what,
            result.comparedRows(),
            check.repair() ? "corrected" : "differing",
            check.repair() ? result.repairedRows() : result.differingRows());
  }
}
