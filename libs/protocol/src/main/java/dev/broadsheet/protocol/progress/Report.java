package dev.broadsheet.protocol.progress;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.broadsheet.model.fault.Fault;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An agent's state, sent when it changes and every few seconds besides.
 *
 * @param generation of the spec that the agent is working to
 * @param since when the activity began
 * @param fault set when the activity is {@code FAILED}
 * @param detail what an initialising agent is doing
 * @param blockedBy the database sessions that it is waiting for
 * @param progress null until the agent has read its own position
 * @param pass set while a subscription reads a snapshot
 * @param name the resource's, with its namespace, by which it is found if its entry is lost; null
 *     from the first release
 * @param synced only capture has it
 * @param requests the digest of those that the agent was started with
 */
public record Report(
    Agent agent,
    UUID uid,
    long generation,
    Instant at,
    Activity activity,
    Instant since,
    @Nullable Fault fault,
    @Nullable String detail,
    @Nullable String blockedBy,
    List<String> notices,
    @Nullable Progress progress,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Pass pass,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String name,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Synced synced,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable UUID requests) {

  /** The longest that a living agent stays quiet. */
  public static final Duration INTERVAL = Duration.ofSeconds(5);

  /** What an agent is doing. */
  public enum Activity {
    STARTING,
    INITIALIZING,
    RUNNING,
    PAUSED,
    FAILED,
    /** Its resource is being deleted, and it has cleaned up. */
    REMOVED,
    /** Disconnected until its schedule's next time. */
    WAITING,
    /** Its subscriber has been cut over. */
    RETIRED
  }

  /** The key of an agent's records in the progress topic. */
  public static String key(Agent agent, UUID uid) {
    return agent + "/" + uid;
  }

  public Report withProgress(@Nullable Progress known) {
    return new Report(
        agent,
        uid,
        generation,
        at,
        activity,
        since,
        fault,
        detail,
        blockedBy,
        notices,
        known,
        pass,
        name,
        synced,
        requests);
  }

  public boolean isFresh(Instant now) {
    return at.plus(INTERVAL.multipliedBy(4)).isAfter(now);
  }
}
