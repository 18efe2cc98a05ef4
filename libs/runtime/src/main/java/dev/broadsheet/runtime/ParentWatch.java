package dev.broadsheet.runtime;

import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/** Keeps a service from outliving the command that started it, even one that was killed. */
@Singleton
final class ParentWatch {
  void start(@Observes StartupEvent event, Settings settings) {
    if (settings.exitWithParent()) {
      Threads.atEndOfInput(Quarkus::asyncExit);
    }
  }
}
