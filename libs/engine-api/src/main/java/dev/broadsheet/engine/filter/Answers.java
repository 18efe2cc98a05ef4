package dev.broadsheet.engine.filter;

import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.filter.Truth;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The publisher's answers that were used last, in a bounded amount of memory. For several threads.
 */
final class Answers {
  private static final long MOST_BYTES = 1 << 20;

  /** A long value seldom comes again, and would push many short ones out. */
  private static final long LONGEST = 1 << 10;

  private final Map<Key, Truth> recent = new LinkedHashMap<>(16, 0.75f, true);
  private long bytes;

  /** A question about some values. */
  record Key(Question question, Row values) {
    /** With roughly what the JVM adds. */
    long weight() {
      return values.weight() + 100 + 24L * values.size();
    }
  }

  synchronized @Nullable Truth get(Key key) {
    return key.weight() > LONGEST ? null : recent.get(key);
  }

  synchronized void put(Key key, Truth answer) {
    if (key.weight() <= LONGEST && recent.put(key, answer) == null) {
      bytes += key.weight();
      for (Iterator<Key> oldest = recent.keySet().iterator(); bytes > MOST_BYTES; oldest.remove()) {
        bytes -= oldest.next().weight();
      }
    }
  }
}
