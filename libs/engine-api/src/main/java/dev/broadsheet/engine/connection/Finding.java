package dev.broadsheet.engine.connection;

import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.fault.ReplicationException;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * One result of a preflight.
 *
 * @param reason one word for programs; an error's is a {@link Reason}
 * @param remedy with the statement that fixes it, where there is one
 */
public record Finding(Level level, String reason, String cause, String remedy) {

  /** How much a finding matters. */
  public enum Level {
    /** Replication does not start. */
    ERROR,
    /** It starts, and the status carries a notice. */
    WARNING,
    /** Only worth knowing beforehand. */
    NOTE
  }

  public static Finding error(Reason reason, String cause, String remedy) {
    return new Finding(Level.ERROR, reason.name(), cause, remedy);
  }

  public static Finding warning(String reason, String cause, String remedy) {
    return new Finding(Level.WARNING, reason, cause, remedy);
  }

  public static Finding of(Fault fault) {
    return new Finding(Level.ERROR, fault.reason(), fault.cause(), fault.remedy());
  }

  /** Runs a check that throws, and keeps its fault unless time may fix it. */
  public static void collect(List<Finding> findings, Runnable check) {
    try {
      check.run();
    } catch (ReplicationException e) {
      if (e.fault().severity() == Fault.Severity.TRANSIENT) {
        throw e;
      }
      findings.add(of(e.fault()));
    }
  }

  public static Finding setupNeeded() {
    return error(
        Reason.SetupNeeded,
        "spec.capture.setup is Manual, and the publisher has not been set up for these articles.",
        "Have an administrator run what " + Remedies.SETUP_SCRIPT + " prints.");
  }

  /**
   * How much a first snapshot would copy, by the publisher's statistics, which may lack the rows.
   */
  public static Finding snapshotSize(int tables, OptionalLong rows, long bytes) {
    return new Finding(
        Level.NOTE,
        "SnapshotSize",
        String.format(
            Locale.ROOT,
            "A snapshot copies %,d table%s: %s%,d MiB.%s",
            tables,
            tables == 1 ? "" : "s",
            rows.isEmpty()
                ? ""
                : String.format(Locale.ROOT, "about %,d rows in ", rows.getAsLong()),
            (bytes + (1 << 20) - 1) >> 20,
            rows.isEmpty() ? " How many rows is not known until each has been analysed." : ""),
        "Kafka needs room for it until it is loaded; spec.snapshot.maxRowsPerSecond caps the rate.");
  }

  /** As a fault that lasts. Takes what to add to the remedy. */
  public Fault fault(String more) {
    return new Fault(Fault.Severity.PERMANENT, reason, cause, cause, remedy + more);
  }

  public boolean is(Reason other) {
    return reason.equals(other.name());
  }

  public String message() {
    return cause + " " + remedy;
  }

  /** Throws the first error, if there is one. Otherwise returns the warnings, as notices. */
  public static List<String> enforce(List<Finding> findings) {
    List<Finding> errors = findings.stream().filter(it -> it.level == Level.ERROR).toList();
    if (!errors.isEmpty()) {
      Finding first = errors.get(0);
      String more =
          errors.size() == 1
              ? ""
              : " ("
                  + Remedies.command("check FOLDER")
                  + " lists this and "
                  + (errors.size() - 1)
                  + " more.)";
      throw first.fault(more).exception();
    }
    return findings.stream().filter(it -> it.level == Level.WARNING).map(Finding::message).toList();
  }

  /** Whether it is an error for what a table is, rather than for how things have been set up. */
  public boolean rulesTableOut() {
    return level == Level.ERROR
        && Stream.of(
                Reason.UnsupportedTable,
                Reason.UnsupportedType,
                Reason.NoKey,
                Reason.NoColumns,
                Reason.UnloggedTable,
                Reason.NotATable)
            .anyMatch(this::is);
  }
}
