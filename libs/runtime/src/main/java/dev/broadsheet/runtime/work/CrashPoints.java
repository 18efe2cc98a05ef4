package dev.broadsheet.runtime.work;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/**
 * Lets a test catch a process on either side of a commit. An agent that finds a file named for the
 * point, such as {@code apply.before}, writes its process id to {@code apply.before.held} and waits
 * until that is deleted.
 */
record CrashPoints(Optional<Path> folder) {
  void reach(String name) {
    if (folder.isEmpty()) {
      return;
    }

    Path held = folder.get().resolve(name + ".held");
    try {
      if (Files.deleteIfExists(folder.get().resolve(name))) {
        Files.writeString(held, Long.toString(ProcessHandle.current().pid()));
        // Deaf to interrupts, as a process that is frozen would be.
        while (Files.exists(held)) {
          LockSupport.parkNanos(10_000_000);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
