package dev.broadsheet.model.change;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A row's identity columns, compared byte for byte. */
public final class RowKey {
  private final Row row;
  private final int[] columns;
  private final int hash;

  public RowKey(Row row, int[] columns) {
    this.row = row;
    this.columns = columns;
    int sum = 0;
    for (int column : columns) {
      sum = sum * 1_000_003 + Arrays.hashCode(row.get(column));
    }
    this.hash = sum;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RowKey key && row.agrees(key.row, columns);
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
