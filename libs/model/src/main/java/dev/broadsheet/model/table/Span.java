package dev.broadsheet.model.table;

import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A part of a table, from one bound up to another, which it does not include. Null is no bound. */
public record Span(@Nullable String from, @Nullable String to) {
  public static final Span ALL = new Span(null, null);

  /** Takes bounds in rising order. */
  public List<Span> splitAt(List<String> bounds) {
    return IntStream.rangeClosed(0, bounds.size())
        .mapToObj(
            i ->
                new Span(
                    i == 0 ? from : bounds.get(i - 1), i == bounds.size() ? to : bounds.get(i)))
        .toList();
  }
}
