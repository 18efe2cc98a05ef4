package dev.broadsheet.runtime;

import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/** Keeps a service from outliving the command that started it, even one that was killed. */
@Singleton
final class ParentWatch {
  void start(@Observes StartupEvent event, Settings settings) {
    if (settings.exitWithParent()) {
      Threads.start("parent-watch", ParentWatch::exitAtEndOfInput);
    }
  }

  private static void exitAtEndOfInput() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      Quarkus.asyncExit();
    }
  }
}
