package dev.broadsheet.capture.log;

import dev.broadsheet.engine.publisher.HeldLog;
import dev.broadsheet.engine.publisher.Publisher;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.runtime.metrics.GaugeKind;
import dev.broadsheet.runtime.work.Job;
import dev.broadsheet.runtime.work.Run;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Function;

/**
 * Measures the log that a publisher holds, and keeps its writers from harm. It is apart from the
 * reader, since both matter most when that has stopped.
 */
public record LogWatch(Function<Run, Publisher> connect) implements Job {
  private static final Duration INTERVAL = Duration.ofSeconds(15);
  private static final Duration SELDOM = Duration.ofMinutes(5);

  @Override
  public void run(Run run) throws InterruptedException {
    while (true) {
      try {
        Publisher publisher = run.connect(connect.apply(run));
        while (true) {
          look(publisher, run);
          Thread.sleep(INTERVAL.toMillis());
        }
      } catch (ReplicationException e) {
        // The reader meets the same fault, and reports it.
        run.meters().show(Map.of());
        run.closeAll();
        Thread.sleep(INTERVAL.toMillis());
      }
    }
  }

  /** For a publication that is not to stay connected. */
  public void glance(Run run) throws InterruptedException {
    while (true) {
      try {
        look(run.connect(connect.apply(run)), run);
      } catch (ReplicationException e) {
        run.meters().show(Map.of());
      }
      run.closeAll();
      Thread.sleep(SELDOM.toMillis());
    }
  }

  private static void look(Publisher publisher, Run run) {
    run.meters().show(publisher.heldLog().map(LogWatch::levels).orElse(Map.of()));
    publisher.spareWriters();
  }

  private static Map<GaugeKind, Double> levels(HeldLog held) {
    Map<GaugeKind, Double> levels = new EnumMap<>(GaugeKind.class);
    levels.put(GaugeKind.PUBLISHER_LOG_HELD_BYTES, (double) held.bytes());
    held.headroomBytes()
        .ifPresent(bytes -> levels.put(GaugeKind.PUBLISHER_LOG_HEADROOM_BYTES, bytes));
    return levels;
  }
}
