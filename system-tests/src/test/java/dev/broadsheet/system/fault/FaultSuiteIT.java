package dev.broadsheet.system.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Seeded faults on real processes. docs/internals/testing.md has its options.
 *
 * <ul>
 *   <li>A service dies: SIGKILL: at any moment, and just before and just after each agent's commit
 *   <li>A crash during upkeep: SIGKILL of capture at the snapshot, or of apply up to five commits
 *       on, while a column or an article is added, or a table is reinitialized, validated or
 *       repaired
 *   <li>A crash at a move of the life cycle: SIGKILL of apply just before and just after each
 *       commit that moves a table on, from its assignment to a sync worker to its hand-over
 *   <li>A stale instance: SIGSTOP just before a commit, and SIGCONT once a second instance has gone
 *       on
 *   <li>A server restarts: Either database, cleanly or by crash recovery; the broker, by SIGKILL
 *   <li>A connection is cut or stalls: Relays in front of both databases and Kafka. One stall in
 *       five lasts until changes arrive over new connections
 *   <li>A commit's reply is lost: The relay drops it: the subscriber's to apply, and Kafka's to
 *       capture or distribution
 *   <li>One broker in three is lost: An eighth of the faults run on three brokers. The lost one
 *       stays down until changes arrive again
 * </ul>
 */
@Order(1)
@Execution(ExecutionMode.SAME_THREAD)
class FaultSuiteIT {
  private static final int COUNT = Integer.getInteger("faults.count");
  private static final long SEED = Long.getLong("faults.seed", 1);
  private static final Pattern ONLY = Pattern.compile(System.getProperty("faults.only", ""));

  /** Even a short run tries capture's fence, and a repair. */
  private static final Set<String> FIRST =
      Set.of("pause capture", "lose Kafka's reply to capture", "kill during a repair");

  private final Random random = new Random(SEED);
  private int done;

  @Test
  void noFaultLosesRepeatsOrTearsATransaction() throws Exception {
    try (Ground ground = new Ground("faults-1", 1)) {
      run(ground, COUNT - COUNT / 8, ONLY);
    }
  }

  @Tag("thorough")
  @Test
  void oneBrokerInThreeMayBeLost() throws Exception {
    assumeTrue(ONLY.matcher("lose a broker").find(), "not among faults.only");
    try (Ground ground = new Ground("faults-3", 3)) {
      run(
          ground,
          COUNT / 8,
          Pattern.compile(
              COUNT / 8 > 2 ? "broker|Kafka|kill at (capture|snapshot|distribution)" : "broker"));
    }
  }

  @Test
  @Tag("thorough")
  void threePeersUnderConflictingLoadEndIdenticalAndFallSilent() throws Exception {
    Pattern only = Pattern.compile(System.getProperty("faults.only", "kill at (capture|apply)"));
    try (Ground ground = new Ground("faults-peers", 1);
        MeshTrial trial = new MeshTrial(ground, SEED)) {
      List<Faults.Named> faults = new ArrayList<>(new Faults(ground, trial, random).all());
      faults.removeIf(fault -> !only.matcher(fault.name()).find());
      assumeTrue(!faults.isEmpty(), "not among faults.only");
      Collections.shuffle(faults, random);
      for (Faults.Named fault : faults) {
        System.out.printf("%tT seed %d, peers: %s%n", LocalTime.now(), SEED, fault.name());
        fault.action().run();
        trial.awaitProgress();
      }
      trial.finish();
    }
  }

  /** Trials of streaming and of a snapshot take turns. Each meets a fault at most once. */
  private void run(Ground ground, int count, Pattern only) throws Exception {
    for (int trials = 0; done < count; trials++) {
      try (Trial trial = new Trial(ground, trials % 2 == 1)) {
        List<Faults.Named> faults = new ArrayList<>(new Faults(ground, trial, random).all());
        faults.removeIf(fault -> !only.matcher(fault.name()).find());
        assertThat(done + faults.size() > 0 || trials == 0)
            .as("some fault matches " + only)
            .isTrue();
        Collections.shuffle(faults, random);
        if (trials == 0) {
          faults.sort(Comparator.comparing(fault -> !FIRST.contains(fault.name())));
        }
        for (Faults.Named fault :
            faults.subList(0, Math.min(faults.size(), Math.min(count - done, (count + 1) / 2)))) {
          System.out.printf(
              "%tT seed %d, fault %d of %d: %s%s%n",
              LocalTime.now(),
              SEED,
              ++done,
              count,
              fault.name(),
              trial.isInitializing() ? ", during a snapshot" : "");
          fault.action().run();
          trial.awaitProgress();
        }
        trial.finish();
      }
    }
  }
}
