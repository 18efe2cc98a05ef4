package dev.broadsheet.engine.connection;

import java.time.Duration;
import java.util.concurrent.CancellationException;

/** For a publisher that cannot be waited on, only asked again. */
public final class Pause {
  private Pause() {}

  /** Sleeps. An interrupt ends the stream's run. */
  public static void of(Duration time) {
    try {
      Thread.sleep(time.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }
}
