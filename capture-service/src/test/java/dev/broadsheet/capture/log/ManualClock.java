package dev.broadsheet.capture.log;

import java.time.Clock;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;

/** Moves only when a test says so. */
final class ManualClock implements InstantSource {
  private Instant now = Instant.parse("2030-01-01T00:00:00Z");

  @Override
  public Instant instant() {
    return now;
  }

  Instant advance(long seconds) {
    now = now.plusSeconds(seconds);
    return now;
  }

  Clock utc() {
    return withZone(ZoneOffset.UTC);
  }
}
