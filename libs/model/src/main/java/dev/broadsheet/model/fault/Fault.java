package dev.broadsheet.model.fault;

/**
 * Why a stream is not running, and what a person can do about it.
 *
 * @param reason one word for programs, such as {@code RowNotFound}
 * @param cause what happened and where; may quote keys and values
 * @param causeWithoutValues the same for readers who may not see users' data
 */
public record Fault(
    Severity severity, String reason, String cause, String causeWithoutValues, String remedy) {

  public static final String OUT_OF_MEMORY = "OutOfMemory";
  public static final String ROW_TOO_LARGE = "RowTooLarge";
  public static final String VALUE_NOT_CARRIED = "ValueNotCarried";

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

  /** A fault that may pass by itself. */
  public static Fault retry(String reason, String cause, String remedy) {
    return new Fault(Severity.TRANSIENT, reason, cause, cause, remedy);
  }

  /** A fault that lasts until somebody fixes its cause. */
  public static Fault stop(String reason, String cause, String remedy) {
    return new Fault(Severity.PERMANENT, reason, cause, cause, remedy);
  }

  /** The heap ran out while a row was read, before its size could be known. */
  public static Fault outOfMemory(String where) {
    return stop(
        OUT_OF_MEMORY,
        "Memory ran out while reading a row " + where + ".",
        "It will be tried again. If this lasts, give the service more memory, with --memory or the JVM's -Xmx.");
  }

  /** This fault as the cause of a lasting one, with a sentence before it. */
  public Fault within(String newReason, String context, String newRemedy) {
    return new Fault(
        Severity.PERMANENT, newReason, context + cause, context + causeWithoutValues, newRemedy);
  }

  public String message(boolean withValues) {
    return (withValues ? cause : causeWithoutValues) + " " + remedy;
  }

  public ReplicationException exception() {
    return new ReplicationException(this, null);
  }

  public ReplicationException exception(Throwable origin) {
    return new ReplicationException(this, origin);
  }
}
