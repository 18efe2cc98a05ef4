package dev.broadsheet.runtime;

import org.jboss.logging.Logger;

/** The services' own threads, none of which keeps a process alive. */
public final class Threads {
  private static final Logger LOG = Logger.getLogger(Threads.class);

  /** Work that ends early by being interrupted. */
  @FunctionalInterface
  public interface Interruptible {
    void run() throws InterruptedException;
  }

  private Threads() {}

  public static Thread start(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /** Runs work on a new thread, and again a second after each failure, until interrupted. */
  public static Thread keepRunning(String name, Interruptible work) {
    return start(
        name,
        () -> {
          try {
            while (true) {
              runLogged(name, work);
              Thread.sleep(1000);
            }
          } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
          }
        });
  }

  private static void runLogged(String name, Interruptible work) throws InterruptedException {
    try {
      work.run();
    } catch (RuntimeException | Error e) {
      if (!Thread.currentThread().isInterrupted()) {
        LOG.warnf("The %s starts again after: %s", name, e);
      }
    }
  }

  /** Waits for a thread to end, even if this one is interrupted. */
  public static void awaitEnd(Thread thread) {
    boolean interrupted = Thread.interrupted();
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
