package dev.broadsheet.jdbc;

import dev.broadsheet.model.table.TableDefinition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads a table's definition again only when something cheap to read says that it has changed. */
public final class DefinitionCache<K> {
  /** Changes wait meanwhile. */
  private static final long LONGEST_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  private final Map<K, Map.Entry<String, TableDefinition>> known = new HashMap<>();

  /**
   * Empty until each table has been read at its present stamp.
   *
   * @param reader gives nothing for a table that is locked, or has just changed again
   */
  public Optional<List<TableDefinition>> read(
      Map<K, String> stamps, Function<K, Optional<TableDefinition>> reader) {
    long began = System.nanoTime();
    known.keySet().retainAll(stamps.keySet());
    List<TableDefinition> all = new ArrayList<>();
    stamps.forEach(
        (table, stamp) -> {
          Map.Entry<String, TableDefinition> old = known.get(table);
          if (old != null && old.getKey().equals(stamp)) {
            all.add(old.getValue());
          } else if (System.nanoTime() - began < LONGEST_NANOS) {
            reader
                .apply(table)
                .ifPresent(
                    it -> {
                      known.put(table, Map.entry(stamp, it));
                      all.add(it);
                    });
          }
        });
    return all.size() == stamps.size() ? Optional.of(all) : Optional.empty();
  }

  /** Those that were last read. */
  public Stream<TableDefinition> all() {
    return known.values().stream().map(Map.Entry::getValue);
  }
}
