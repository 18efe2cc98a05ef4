package dev.broadsheet.distribution.status;

import java.util.OptionalDouble;

/**
 * A subscription's figures at one moment. There are many, so one that is not known is negative.
 *
 * @param running whether its agent is applying commands, or may be
 * @param delivered the number of its last command
 * @param loaded the rows of the snapshot that it is loading
 * @param latency from the publisher to the subscriber, in seconds
 * @param captureLatency the part of that before the distributor
 */
record Sample(
    long millis,
    boolean running,
    long delivered,
    long backlog,
    long loaded,
    float latency,
    float captureLatency) {
  static final int UNKNOWN = -1;

  double secondsSince(Sample earlier) {
    return (millis - earlier.millis) / 1000.0;
  }

  /**
   * Empty if nothing was counted at both moments. A count of rows starts again with each snapshot.
   */
  OptionalDouble rowsPerSecondSince(Sample earlier) {
    boolean applies = earlier.delivered >= 0 && delivered >= earlier.delivered;
    boolean loads = earlier.loaded >= 0 && loaded >= earlier.loaded;
    return applies || loads
        ? OptionalDouble.of(
            ((applies ? delivered - earlier.delivered : 0) + (loads ? loaded - earlier.loaded : 0))
                / secondsSince(earlier))
        : OptionalDouble.empty();
  }
}
