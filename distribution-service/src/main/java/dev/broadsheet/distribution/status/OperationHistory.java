package dev.broadsheet.distribution.status;

import static java.util.stream.Collectors.groupingBy;

import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.protocol.progress.OperationRecord;
import dev.broadsheet.resources.Phase;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What has been done to each resource. The controller drops old entries from the progress topic.
 */
public final class OperationHistory {
  /** Of each type, so that a phase that keeps changing does not push the requests out. */
  static final int KEPT = 30;

  /** How long the entries of a resource outlast it. */
  static final Duration AFTER_DELETION = Duration.ofDays(7);

  private static final Comparator<OperationRecord> NEWEST_FIRST =
      Comparator.comparing(OperationRecord::at).reversed();

  private final Map<String, OperationRecord> all = new ConcurrentHashMap<>();

  void take(String key, @Nullable OperationRecord operation) {
    all.compute(key, (unused, old) -> operation);
  }

  /** Those of every resource that has had the name, the newest first. */
  public List<OperationRecord> of(Kind kind, String namespace, String name) {
    return newestFirst(
        it -> it.kind() == kind && it.namespace().equals(namespace) && it.name().equals(name));
  }

  /** The newest first. */
  public List<OperationRecord> since(Instant time) {
    return newestFirst(it -> it.at().isAfter(time));
  }

  Optional<Phase> lastPhase(UUID uid) {
    return newestFirst(it -> it.uid().equals(uid) && it.phase() != null).stream()
        .findFirst()
        .map(OperationRecord::phase);
  }

  /** Those that are too many or too old. */
  public List<OperationRecord> surplus(Predicate<UUID> exists, Instant now) {
    List<OperationRecord> surplus = new ArrayList<>();
    for (List<OperationRecord> own :
        newestFirst(any -> true).stream().collect(groupingBy(OperationRecord::uid)).values()) {
      OperationRecord last = own.get(0);
      int kept = exists.test(last.uid()) || last.at().plus(AFTER_DELETION).isAfter(now) ? KEPT : 0;
      own.stream()
          .collect(groupingBy(OperationRecord::type))
          .values()
          .forEach(alike -> alike.stream().skip(kept).forEach(surplus::add));
    }
    return surplus;
  }

  private List<OperationRecord> newestFirst(Predicate<OperationRecord> wanted) {
    return all.values().stream().filter(wanted).sorted(NEWEST_FIRST).toList();
  }
}
