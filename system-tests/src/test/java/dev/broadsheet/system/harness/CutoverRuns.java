package dev.broadsheet.system.harness;

import dev.broadsheet.cli.control.FolderResources;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.system.cli.Command;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Runs broadsheet cutover, and finds the fall-backs that it sets up. Closing it deletes those. */
public record CutoverRuns(Stack stack, String subscription) implements AutoCloseable {
  public Command start(Object... options) throws IOException {
    return new Command(
        Stream.concat(Stream.of("cutover", subscription, "--port", port()), Stream.of(options))
            .toArray());
  }

  public int port() {
    return URI.create(stack.api().address()).getPort();
  }

  /** Returns all that it printed. */
  public String finish(int status, Object... options) throws IOException, InterruptedException {
    try (Command command = start(options)) {
      return command.finish(status);
    }
  }

  public CutoverRuns ofFallBack() {
    return new CutoverRuns(stack, subscription + "-fall-back");
  }

  public ResourceView status() {
    return new FolderResources(stack.api()).named(Kind.Subscription, subscription);
  }

  public List<Path> files() throws IOException {
    try (Stream<Path> all = Files.list(stack.resources())) {
      return all.filter(it -> it.getFileName().toString().startsWith(subscription + "-fall-back"))
          .toList();
    }
  }

  @Override
  public void close() throws IOException {
    for (Path file : files()) {
      Files.delete(file);
    }
  }
}
