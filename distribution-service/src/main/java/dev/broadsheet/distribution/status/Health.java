package dev.broadsheet.distribution.status;

import static java.util.Objects.requireNonNullElse;

import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.fault.RemedyCommands;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.protocol.progress.Report;
import dev.broadsheet.resources.Phase;
import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.ConditionBuilder;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A phase, with the reason and message of its Ready condition.
 *
 * @param remedy the part of the message whose commands are offered, since no row has a part in it
 */
record Health(Phase phase, String reason, String message, String remedy, Instant since) {
  static final String REPLICATING = "Replicating";
  private static final String WAITING = "Waiting";

  /** For a message that quotes no row. */
  Health(Phase phase, String reason, String message, Instant since) {
    this(phase, reason, message, message, since);
  }

  /**
   * What one agent's report amounts to.
   *
   * @param withValues whether messages may quote keys and values
   */
  static Health of(
      Agent agent, Meta meta, Optional<Report> latest, Instant now, boolean withValues) {
    String service =
        (agent == Agent.SNAPSHOT ? Agent.CAPTURE : agent).name().toLowerCase(Locale.ROOT)
            + " service";
    if (latest.isPresent() && !latest.get().isFresh(now)) {
      return new Health(
          Phase.Retrying,
          "NotReporting",
          "The " + service + " has stopped reporting. Check that it runs and can reach Kafka.",
          latest.get().at());
    }
    Report report = latest.filter(it -> it.generation() == meta.generation()).orElse(null);
    if (report == null) {
      return new Health(
          Phase.Pending,
          meta.deleting() ? "Deleting" : "Pending",
          "Waiting for the " + service + ".",
          now);
    }
    Fault fault = report.fault();
    if (fault != null) {
      Health failed = of(fault, withValues, report.since());
      return meta.deleting() ? failed.prefixed("It cannot be deleted yet. ") : failed;
    }
    if (report.blockedBy() != null) {
      return new Health(
          Phase.Retrying,
          "Blocked",
          "Waiting for " + report.blockedBy() + ". End that transaction, or wait for it.",
          report.at());
    }
    if (meta.deleting()) {
      return new Health(Phase.Pending, "Deleting", "Cleaning up.", report.since());
    }
    return switch (report.activity()) {
      case RUNNING -> new Health(Phase.Replicating, REPLICATING, "", report.since());
      case WAITING -> new Health(Phase.Scheduled, WAITING, "", report.since());
      case PAUSED ->
          new Health(
              Phase.Paused,
              "Paused",
              "To go on, run "
                  + Remedies.command(
                      agent == Agent.APPLY
                          ? "resume SUBSCRIPTION"
                          : "resume publication PUBLICATION")
                  + ".",
              report.since());
      case RETIRED ->
          new Health(
              Phase.Retired,
              "Retired",
              "Its subscriber has been cut over, and takes no more changes. You can delete it with "
                  + Remedies.command("delete subscription SUBSCRIPTION")
                  + " (in a folder, take it out of its file first).",
              report.since());
      case INITIALIZING ->
          new Health(
              Phase.Initializing,
              "Initializing",
              requireNonNullElse(report.detail(), ""),
              report.since());
      default ->
          new Health(
              Phase.Pending, "Starting", "The " + service + " is starting on it.", report.since());
    };
  }

  static Health of(Fault fault, boolean withValues, Instant since) {
    Phase phase = fault.severity() == Fault.Severity.TRANSIENT ? Phase.Retrying : Phase.Stopped;
    return new Health(
        phase, fault.reason(), fault.message(withValues), fault.remedy(withValues), since);
  }

  boolean isReady() {
    return reason.equals(REPLICATING) || reason.equals(WAITING);
  }

  /** For a resource that runs only at times, and so is behind by design. */
  Health scheduled(String when) {
    return isReady() ? new Health(Phase.Scheduled, reason, when, since) : this;
  }

  boolean isApplying() {
    return phase == Phase.Replicating || phase == Phase.Initializing;
  }

  boolean isTrouble() {
    return phase == Phase.Stopped || phase == Phase.Retrying;
  }

  /** Names the site whose service is meant, if there is one. */
  Health at(@Nullable String site) {
    return site == null
        ? this
        : new Health(
            phase,
            reason,
            message.replace("apply service", "apply service at the site " + site),
            remedy,
            since);
  }

  Health prefixed(String text) {
    return new Health(phase, reason, text + message, remedy, since);
  }

  /** This resource's health while its latest edit is refused and the version before it runs. */
  Health despite(@Nullable Fault refusal, Instant now) {
    return refusal == null
        ? this
        : new Health(
            phase,
            refusal.reason(),
            refusal.message(true) + " Until then the last accepted version is in force.",
            refusal.remedy(),
            now);
  }

  List<Condition> conditions(long generation, RemedyCommands commands) {
    return List.of(
        new ConditionBuilder()
            .withType("Ready")
            .withStatus(isReady() ? "True" : "False")
            .withReason(reason)
            .withMessage(commands.fill(message))
            .withObservedGeneration(generation)
            .withLastTransitionTime(since.truncatedTo(ChronoUnit.SECONDS).toString())
            .build());
  }
}
