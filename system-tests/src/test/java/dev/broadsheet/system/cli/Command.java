package dev.broadsheet.system.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Project;
import dev.broadsheet.system.harness.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** One run of the launcher, as a user would start it. */
public final class Command implements AutoCloseable {
  private final Path output = Scratch.folder().resolve("output");
  private final Path errors = output.resolveSibling("errors");
  private final Process process;

  public Command(Object... arguments) throws IOException {
    this(Map.of(), arguments);
  }

  public Command(Map<String, String> environment, Object[] arguments) throws IOException {
    this(List.of(Project.file("broadsheet").toString()), environment, arguments);
  }

  /** Runs a line as it would be pasted into a shell. */
  public static Command pasted(String line) throws IOException {
    return new Command(List.of("sh", "-c"), Map.of(), line);
  }

  /** Takes what stands for the launcher. */
  Command(List<String> launcher, Map<String, String> environment, Object... arguments)
      throws IOException {
    List<String> line = new ArrayList<>(launcher);
    Arrays.stream(arguments).map(Object::toString).forEach(line::add);
    ProcessBuilder builder = new ProcessBuilder(line);
    builder.environment().putAll(environment);
    process = builder.redirectError(errors.toFile()).redirectOutput(output.toFile()).start();
  }

  /** Waits for the end, checks the exit status, and returns all that was printed. */
  public String finish(int status) throws IOException, InterruptedException {
    assertThat(process.waitFor(5, TimeUnit.MINUTES)).as("ended").isTrue();
    assertThat(process.exitValue()).as(output()).isEqualTo(status);
    return output();
  }

  public String output() throws IOException {
    return Files.readString(output) + Files.readString(errors);
  }

  /** Waits for a successful end. */
  String standardOutput() throws IOException, InterruptedException {
    finish(0);
    return Files.readString(output);
  }

  /** Waits until it has printed a text. */
  public Command await(String text) {
    Await.until(
        () -> {
          boolean alive = process.isAlive();
          String output = output();
          if (!alive && !output.contains(text)) {
            throw new IOException("It ended without " + text + ": " + output);
          }
          assertThat(output).contains(text);
        });
    return this;
  }

  public ProcessHandle process() {
    return process.toHandle();
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }
}
