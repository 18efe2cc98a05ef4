package dev.broadsheet.distribution.status;

import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.runtime.DataDisk;
import dev.broadsheet.runtime.Settings;
import dev.broadsheet.runtime.Threads;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Optional;
import org.jboss.logging.Logger;

/**
 * Measures the data folder's disk, if there is one. It needs no Kafka, which is what fails first.
 */
@Singleton
public final class DiskWatch {
  private static final Logger LOG = Logger.getLogger(DiskWatch.class);
  private static final Duration EVERY = Duration.ofSeconds(2);

  private volatile Optional<DataDisk> latest = Optional.empty();

  void start(@Observes StartupEvent event, Settings settings) {
    settings
        .data()
        .ifPresent(
            folder ->
                Threads.keepRunning(
                    "disk watch",
                    () -> {
                      while (true) {
                        take(DataDisk.measure(folder));
                        Thread.sleep(EVERY.toMillis());
                      }
                    }));
  }

  public Optional<String> warning(boolean withValues) {
    return latest.flatMap(it -> it.warning(withValues));
  }

  /** Present while the disk is full and Kafka is on it. */
  public Optional<Fault> outage() {
    return latest
        .filter(it -> Files.isDirectory(it.folder().resolve(DataDisk.KAFKA)))
        .flatMap(DataDisk::fault);
  }

  private void take(DataDisk disk) {
    boolean wasFull = latest.flatMap(DataDisk::fault).isPresent();
    boolean wasWarned = warning(true).isPresent();
    latest = Optional.of(disk);
    if (wasFull != disk.fault().isPresent() || wasWarned != warning(true).isPresent()) {
      warning(true)
          .ifPresentOrElse(
              LOG::warn, () -> LOG.info("The disk of the data folder has room again."));
    }
  }
}
