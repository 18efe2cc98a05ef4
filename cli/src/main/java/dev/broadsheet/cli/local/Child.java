package dev.broadsheet.cli.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.cli.process.Cleanup;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A process that is started again whenever it dies, until it is closed. */
public final class Child implements AutoCloseable {
  private final String name;
  private final Supplier<List<String>> command;
  private final ProcessBuilder builder;
  private final Consumer<String> log;
  private Process process;
  private boolean closed;

  /**
   * The child's standard input stays open, and it exits when that ends with this process.
   *
   * @param command is asked at each start
   * @param environment is added to this process's. Secrets go here, since every user can read a
   *     process's arguments
   */
  public Child(
      String name,
      Path directory,
      Supplier<List<String>> command,
      Map<String, String> environment,
      Consumer<String> log)
      throws IOException {
    this.name = name;
    this.command = command;
    this.builder =
        new ProcessBuilder(command.get()).directory(directory.toFile()).redirectErrorStream(true);
    builder.environment().putAll(environment);
    this.log = log;
    this.process = builder.start();
    Thread keeper = new Thread(this::keep, name);
    keeper.setDaemon(true);
    keeper.start();
  }

  /** The process that is running now, or the last that was. */
  public synchronized ProcessHandle process() {
    return process.toHandle();
  }

  private void keep() {
    try {
      for (Process current = current(); current != null; current = restart(current.exitValue())) {
        relay(current);
        current.waitFor();
        // Also lets a Ctrl-C, which the child gets too, reach close() first.
        Thread.sleep(1000);
      }
    } catch (IOException | InterruptedException e) {
      log.accept(name + " cannot be started again: " + e);
    }
  }

  private void relay(Process current) {
    try (BufferedReader output = current.inputReader(UTF_8)) {
      output
          .lines()
          .filter(line -> !Cleanup.isExiting())
          .forEach(line -> log.accept("[" + name + "] " + line));
    } catch (IOException | UncheckedIOException e) {
      // Killing a process closes its output under the reader.
    }
  }

  private synchronized Process current() {
    return process;
  }

  private synchronized @Nullable Process restart(int status) throws IOException {
    if (closed) {
      return null;
    }
    log.accept("[" + name + "] exited with status " + status + "; starting it again.");
    process = builder.command(command.get()).start();
    return process;
  }

  /** Asks the process to end, without waiting. */
  synchronized void signal() {
    closed = true;
    process.toHandle().destroy();
  }

  /** Everything is durable before it is acknowledged, so a slow exit can safely be cut short. */
  @Override
  public void close() {
    signal();
    try {
      if (!current().waitFor(8, TimeUnit.SECONDS)) {
        current().destroyForcibly().waitFor();
      }
    } catch (InterruptedException e) {
      current().destroyForcibly();
      Thread.currentThread().interrupt();
    }
  }
}
