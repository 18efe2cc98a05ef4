package dev.broadsheet.cli.process;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;

/** What a command has started, closed in reverse order when it ends or is interrupted. */
public final class Cleanup implements AutoCloseable {
  private static volatile boolean exiting;

  private final Deque<AutoCloseable> started = new ArrayDeque<>();
  private boolean closed;

  /** Starts something. */
  @FunctionalInterface
  public interface Starter<T> {
    T start() throws IOException;
  }

  public static Cleanup onExit() {
    Cleanup cleanup = new Cleanup();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  exiting = true;
                  cleanup.close();
                }));
    return cleanup;
  }

  /** Whether the process is on its way out, when errors only say that things are being stopped. */
  public static boolean isExiting() {
    return exiting;
  }

  /** An interrupt that comes while something is starting waits, so that it can be stopped. */
  public synchronized <T extends AutoCloseable> T start(Starter<T> starter) throws IOException {
    if (closed) {
      throw new UserError("interrupted.");
    }
    T thing = starter.start();
    started.push(thing);
    return thing;
  }

  @Override
  public synchronized void close() {
    closed = true;
    while (!started.isEmpty()) {
      try {
        started.pop().close();
      } catch (Exception e) {
        System.err.println("broadsheet: could not clean up: " + e);
      }
    }
  }
}
