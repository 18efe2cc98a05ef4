package dev.broadsheet.protocol.progress;

import java.util.List;

/**
 * What a subscription's tables lack of the publisher's. It is kept in the subscriber, where a check
 * can read it without a running service.
 *
 * @param subscription its namespace and name
 */
public record LeftOut(String subscription, List<String> lines) {
  /** Its name among the state records. */
  public static final String RECORD = "left out";
}
