package dev.broadsheet.apply.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TableVersion;
import dev.broadsheet.model.table.TypeKind;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LayoutChangeTest {
  private static final ColumnType INT = new ColumnType(TypeKind.INTEGER, "int", 32, 0);

  /** The log gives the names of a moment, and the catalog those of a later one. */
  @Test
  void columnsAreNeverTakenForOthersWhateverWasAlteredBeforeAndSince() {
    int identified = 0;
    for (int seed = 0; seed < 20_000; seed++) {
      Random random = new Random(seed);
      Catalog catalog = new Catalog();
      TableVersion known = catalog.version();
      catalog.alter(random, random.nextInt(4));
      TableVersion logged = catalog.version();
      catalog.alter(random, random.nextInt(3));
      Table layout =
          new Table(
              "e",
              new TableName("s", "t"),
              logged.columns().stream().map(it -> new Column(it.name(), INT)).toList(),
              List.of(),
              List.of(),
              List.of(),
              catalog.version());

      Optional<TableVersion> found = LayoutChange.identify(known, layout);

      if (found.isPresent()) {
        identified++;
        assertThat(found.get().columns())
            .as(
                "seed %d: %s, %s, %s",
                seed, known.columns(), logged.columns(), catalog.version().columns())
            .isEqualTo(logged.columns());
      }
    }
    assertThat(identified).isGreaterThan(8_000);
  }

  private static final class Catalog {
    private final Map<Integer, String> columns = new TreeMap<>(Map.of(1, "a", 2, "b", 3, "c"));
    private int lastId = 3;

    void alter(Random random, int steps) {
      for (int i = 0; i < steps; i++) {
        List<String> free =
            Stream.of("a", "b", "c", "d", "e", "f", "g", "h")
                .filter(it -> !columns.containsValue(it))
                .toList();
        String name = free.get(random.nextInt(Math.min(3, free.size())));
        int step = columns.size() == 1 ? 0 : random.nextInt(3);
        int id =
            step == 0
                ? ++lastId
                : List.copyOf(columns.keySet()).get(random.nextInt(columns.size()));
        columns.compute(id, (unused, old) -> step == 1 ? null : name);
      }
    }

    TableVersion version() {
      return new TableVersion(
          "1",
          "1",
          "",
          "",
          columns.entrySet().stream()
              .map(
                  it ->
                      new TableVersion.ColumnVersion(
                          it.getKey(), it.getValue(), false, false, null))
              .toList(),
          lastId,
          false,
          false,
          false);
    }
  }
}
