package dev.broadsheet.runtime.work;

import dev.broadsheet.runtime.Threads;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;

/** Work on a thread of its own, which gives a value. Closing it ends the thread. */
public final class Background<T> implements AutoCloseable {
  private final FutureTask<T> task;
  private final Thread thread;

  public Background(String name, Supplier<T> work) {
    this.task = new FutureTask<>(work::get);
    this.thread = Threads.start(Thread.currentThread().getName() + " " + name, task);
  }

  public boolean isDone() {
    return task.isDone();
  }

  /** Waits for the value, or throws what the work threw. */
  public T get() {
    try {
      return task.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }

  @Override
  public void close() {
    task.cancel(true);
    Threads.awaitEnd(thread);
  }
}
