package dev.broadsheet.apply.sync;

import dev.broadsheet.model.change.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** Divides any number of rows into sets that one statement can take. */
final class RowChunks {
  private static final long CHUNK_BYTES = 4 << 20;

  /** Roughly what the JVM adds to each value. */
  private static final int VALUE_OVERHEAD = 24;

  private RowChunks() {}

  /** Takes what gives the rows, and what takes each set. */
  static void of(Consumer<Consumer<Row>> rows, Consumer<List<Row>> each) {
    of(rows, row -> row, each);
  }

  /** The same for things that each have a row. */
  static <T> void of(Consumer<Consumer<T>> all, Function<T, Row> row, Consumer<List<T>> each) {
    List<T> chunk = new ArrayList<>();
    long[] bytes = {0};
    all.accept(
        it -> {
          chunk.add(it);
          bytes[0] += row.apply(it).weight() + (long) VALUE_OVERHEAD * row.apply(it).size();
          if (bytes[0] > CHUNK_BYTES) {
            each.accept(List.copyOf(chunk));
            chunk.clear();
            bytes[0] = 0;
          }
        });
    if (!chunk.isEmpty()) {
      each.accept(chunk);
    }
  }
}
