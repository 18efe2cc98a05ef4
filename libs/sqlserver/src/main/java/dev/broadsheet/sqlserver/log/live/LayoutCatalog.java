package dev.broadsheet.sqlserver.log.live;

import dev.broadsheet.engine.connection.Endpoint;
import dev.broadsheet.sqlserver.catalog.Relation;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.log.row.StoredColumn;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sessions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Every table's layout in a live database, for decoding its log files. */
public final class LayoutCatalog {
  private LayoutCatalog() {}

  /** One partition of a table. */
  public record Entry(Shape table, Storage storage, List<StoredColumn> columns) {}

  /** Names the tables that cannot be decoded, and leaves them out. */
  public static List<Entry> read(Endpoint endpoint, Consumer<String> leftOut) {
    try (Sessions sessions = new Sessions(endpoint, "broadsheet log layout", blockers -> {})) {
      Session session = sessions.open();
      List<Entry> entries = new ArrayList<>();
      for (Relation relation : Relation.all(session)) {
        Shape table = Shape.of(session, relation);
        List<Storage> partitions = Storage.of(session, table);
        if (partitions.stream()
                .anyMatch(
                    it ->
                        it.compressed()
                            || it.places().stream().anyMatch(place -> place.offset() == 0))
            || table.travelling().stream()
                .anyMatch(it -> !it.type().isSupported() || it.type().name().equals("json"))) {
          leftOut.accept(table.name().toString());
        } else {
          partitions.forEach(
              it ->
                  entries.add(new Entry(table, it, Storage.columns(session, table, it.places()))));
        }
      }
      return entries;
    }
  }
}
