package dev.broadsheet.postgres.subscriber;

import dev.broadsheet.postgres.session.Session;
import java.util.function.Supplier;

/**
 * When a subscriber's session plans its statements. It usually does so each time, since a plan that
 * was made for an empty table must not be kept.
 */
final class Plans {
  static final String SETTING = "SET plan_cache_mode = force_custom_plan";

  private Plans() {}

  /** For statements that read only the catalog, and take longer to plan than to run. */
  static <T> T reusing(Session session, Supplier<T> work) {
    return with("SET LOCAL plan_cache_mode = force_generic_plan", session, work);
  }

  /** For many runs of one statement, whose plan is made for the tables as they are now. */
  static <T> T reusingNew(Session session, Supplier<T> work) {
    return with("DISCARD PLANS; SET LOCAL plan_cache_mode = auto", session, work);
  }

  /** A failure is followed by a rollback, which ends the setting. */
  private static <T> T with(String setting, Session session, Supplier<T> work) {
    session.execute(setting);
    T result = work.get();
    session.execute(SETTING);
    return result;
  }
}
