package dev.broadsheet.model.fault;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Why a stream is not running, and what a person can do about it.
 *
 * @param reason the name of a {@link Reason}. One that is stored may be of another release
 * @param cause what happened and where; may quote keys and values
 * @param causeWithoutValues the same for readers who may not see users' data
 * @param remedyWithValues the remedy with a command that names a row by its key, if there is one
 */
public record Fault(
    Severity severity,
    String reason,
    String cause,
    String causeWithoutValues,
    String remedy,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String remedyWithValues) {

  public Fault(
      Severity severity, String reason, String cause, String causeWithoutValues, String remedy) {
    this(severity, reason, cause, causeWithoutValues, remedy, null);
  }

  /** What it takes for the fault to pass. */
  public enum Severity {
    /** Time may be enough. */
    TRANSIENT,
    /** Somebody has to act. */
    PERMANENT,
    /** Another attempt would only do harm, such as adding to Kafka. */
    FINAL,
    /** The subscriber refused one of a set of rows; applying them singly will tell which. */
    ROW
  }

  /** The heap ran out while a row was read, before its size could be known. */
  public static Fault outOfMemory(String where) {
    return Reason.OutOfMemory.fault(
        "Memory ran out while reading a row " + where + ".",
        "It will be tried again. If this lasts, give the service more memory, with --memory or the JVM's -Xmx.");
  }

  public boolean is(Reason... any) {
    return Stream.of(any).anyMatch(it -> it.name().equals(reason));
  }

  /** The same, where the circumstances overrule its reason's severity. */
  public Fault as(Severity other) {
    return new Fault(other, reason, cause, causeWithoutValues, remedy, remedyWithValues);
  }

  /** The same, under a more exact name than its reason's. */
  public Fault named(String name) {
    return new Fault(severity, name, cause, causeWithoutValues, remedy, remedyWithValues);
  }

  public Fault withValuesInRemedy(String exact) {
    return new Fault(severity, reason, cause, causeWithoutValues, remedy, exact);
  }

  public Fault reworded(String newCause, String newCauseWithoutValues, String newRemedy) {
    return new Fault(severity, reason, newCause, newCauseWithoutValues, newRemedy);
  }

  /** This fault as the cause of a lasting one, with a sentence before it. */
  public Fault within(Reason newReason, String context, String newRemedy) {
    return within(context, newRemedy).named(newReason.name());
  }

  /** The same, with its own reason. */
  public Fault within(String context, String newRemedy) {
    return reworded(context + cause, context + causeWithoutValues, newRemedy)
        .as(Severity.PERMANENT);
  }

  /** A duplicate key's own remedy may have a statement that only the engine knows. */
  public String remedyForDuplicateOr(String otherwise) {
    return is(Reason.DuplicateKey) ? remedy : otherwise;
  }

  public String message(boolean withValues) {
    return (withValues ? cause : causeWithoutValues) + " " + remedy(withValues);
  }

  public String remedy(boolean withValues) {
    return withValues && remedyWithValues != null ? remedyWithValues : remedy;
  }

  public ReplicationException exception() {
    return new ReplicationException(this, null);
  }

  public ReplicationException exception(Throwable origin) {
    return new ReplicationException(this, origin);
  }
}
