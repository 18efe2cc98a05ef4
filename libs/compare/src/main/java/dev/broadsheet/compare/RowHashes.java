package dev.broadsheet.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.broadsheet.engine.subscriber.SubscriberView;
import dev.broadsheet.model.binary.ByteWriter;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.Table;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Hashes rows so that a publisher's and its right copy come out the same. Only where the two types
 * differ is anything evened out.
 */
public final class RowHashes {

  private static final Hasher64 MURMUR = Hashing.murmur3_128();

  private final int table;
  private final int[] compared;
  private final int[] identity;
  private final Map<Integer, UnaryOperator<String>> forms;
  private final ByteWriter bytes = new ByteWriter();

  RowHashes(int table, int[] compared, int[] identity, Map<Integer, UnaryOperator<String>> forms) {
    this.table = table;
    this.compared = compared;
    this.identity = identity;
    this.forms = forms;
  }

  /** For two states of one table. */
  public RowHashes(Table layout) {
    this(0, IntStream.range(0, layout.columns().size()).toArray(), layout, Map.of());
  }

  /** Takes a number that tells the table's keys from other tables'. */
  public RowHashes(int table, Table layout, SubscriberView.Stored stored) {
    this(
        table,
        stored.types().keySet().stream().mapToInt(it -> it).sorted().toArray(),
        layout,
        forms(layout, stored));
  }

  private RowHashes(
      int table, int[] compared, Table layout, Map<Integer, UnaryOperator<String>> forms) {
    this(table, compared, layout.key().isEmpty() ? compared : layout.identity(), forms);
  }

  private static Map<Integer, UnaryOperator<String>> forms(
      Table layout, SubscriberView.Stored stored) {
    Map<Integer, UnaryOperator<String>> forms = new HashMap<>();
    stored
        .types()
        .forEach(
            (column, own) ->
                ValueForm.of(layout.columns().get(column).type(), own, stored.foreign())
                    .ifPresent(form -> forms.put(column, form)));
    stored
        .rules()
        .forEach(
            (column, rule) ->
                forms.merge(column, rule, (form, first) -> text -> form.apply(first.apply(text))));
    return forms;
  }

  public long ofKey(Row row) {
    return hash(row, identity);
  }

  public long ofValues(Row row) {
    return hash(row, compared);
  }

  private long hash(Row row, int[] columns) {
    encode(row, columns);
    return MURMUR.hashBytesToLong(bytes.array(), 0, bytes.size());
  }

  private void encode(Row row, int[] columns) {
    bytes.clear();
    bytes.putNumber(table);
    for (int column : columns) {
      byte[] value = row.get(column);
      UnaryOperator<String> form = forms.isEmpty() ? null : forms.get(column);
      if (value == null) {
        bytes.put(0);
        continue;
      }
      byte[] even = form == null ? value : form.apply(new String(value, UTF_8)).getBytes(UTF_8);
      bytes.putNumber(even.length + 1L).put(even);
    }
  }
}
