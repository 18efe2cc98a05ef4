package dev.broadsheet.protocol.progress;

import dev.broadsheet.model.fault.Fault;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One entry in an agent's history: a stretch of work, or attempts that all failed alike.
 *
 * @param instance the pod or process
 * @param ended null while it lasts, and if its process was killed
 * @param fault what ended it, if anything did
 */
public record AgentRun(
    Agent agent,
    UUID uid,
    String instance,
    Instant began,
    @Nullable Instant ended,
    @Nullable Fault fault,
    int attempts) {
  /** Starts the key of each of these in the progress topic. */
  public static final String KEY_PREFIX = "history/";

  public String key() {
    return KEY_PREFIX + Report.key(agent, uid) + "/" + began.toEpochMilli();
  }
}
