package dev.broadsheet.apply.sink;

import dev.broadsheet.apply.stream.Replay;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Narrows a failed batch down to its row. The commands are applied again a transaction at a time,
 * which commits all that is good; the transaction that still fails is applied row by row.
 */
public final class FailedCommands {
  private long singlyThrough;
  private final List<Span> rowByRow = new ArrayList<>();

  private final Map<Long, String> refused = new HashMap<>();

  private final Set<Long> absent = new HashSet<>();

  private record Span(long first, long last) {}

  /** Notes that the batch of these commands failed. */
  public void failed(long first, long last, boolean oneTransaction) {
    if (oneTransaction) {
      rowByRow.add(new Span(first, last));
    }
    singlyThrough = Math.max(singlyThrough, last);
  }

  /** Whether the transaction that starts with this command is to be committed by itself. */
  public boolean commitsAlone(long firstCommand) {
    return firstCommand <= singlyThrough;
  }

  public boolean goesAlone(long command) {
    return !rowByRow.isEmpty()
        && rowByRow.stream().anyMatch(span -> span.first() <= command && command <= span.last());
  }

  /** Notes that a command failed by itself, and is to be skipped. */
  public void refused(long command, String reason) {
    refused.put(command, reason);
  }

  public Optional<String> refusal(long command) {
    return refused.isEmpty() ? Optional.empty() : Optional.ofNullable(refused.get(command));
  }

  /** Notes that a discard's procedure found no row, which is no conflict. */
  public void absent(long command) {
    absent.add(command);
  }

  public boolean isAbsent(long command) {
    return absent.contains(command);
  }

  public void committed(long command) {
    absent.removeIf(it -> it <= command);
    refused.keySet().removeIf(it -> it <= command);
    rowByRow.removeIf(span -> span.last() <= command);
  }

  /**
   * Has the good transactions of a command's group committed before the subscription stops at it.
   * May throw {@link Replay}.
   */
  public void commitEarlier(long command) {
    if (!commitsAlone(command)) {
      failed(command, command, false);
      throw new Replay();
    }
  }
}
