package dev.broadsheet.protocol.progress;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.model.fault.Fault;
import java.util.Arrays;
import java.util.UUID;

/**
 * A fault that an agent has stored beside its position, so that a restart knows of it.
 *
 * @param attempt stands for all that the failed attempt was made from
 */
public record StoredFault(UUID attempt, Fault fault) {

  /** Takes values whose text is the same in every process. */
  public static UUID attempt(Object... inputs) {
    return UUID.nameUUIDFromBytes(Arrays.toString(inputs).getBytes(UTF_8));
  }

  /** Throws the fault again if it is final, and nothing has changed that could be its remedy. */
  public void enforce(UUID next) {
    if (fault.severity() == Fault.Severity.FINAL && attempt.equals(next)) {
      throw fault.exception();
    }
  }
}
