package dev.broadsheet.system.harness;

import dev.broadsheet.cli.process.Cleanup;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.apache.kafka.common.utils.Utils;

/** Folders, servers and processes that last as long as the test JVM. */
public final class Scratch {
  private static final Cleanup CLEANUP = Cleanup.onExit();

  private Scratch() {}

  public static Path folder() {
    try {
      Path folder = Files.createTempDirectory("broadsheet-test");
      keep(() -> () -> Utils.delete(folder.toFile()));
      return folder;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static <T extends AutoCloseable> T keep(Cleanup.Starter<T> starter) {
    try {
      return CLEANUP.start(starter);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Replaces a file in one step. */
  public static void write(Path file, String content) {
    try {
      Path draft = Files.writeString(file.resolveSibling("." + file.getFileName()), content);
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
