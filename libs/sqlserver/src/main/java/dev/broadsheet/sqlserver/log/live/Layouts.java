package dev.broadsheet.sqlserver.log.live;

import dev.broadsheet.engine.publisher.DefinitionSource;
import dev.broadsheet.engine.publisher.StreamOutdated;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.sqlserver.capture.ArticleRecord;
import dev.broadsheet.sqlserver.capture.SplitUpdates;
import dev.broadsheet.sqlserver.log.row.StoredTable;
import java.time.LocalDateTime;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which article a partition's records belong to, and how they are laid out. */
interface Layouts {
  /** An article, as its partitions' records are read. */
  record Source(ArticleRecord enrolment, Table layout, boolean filtered, StoredTable stored)
      implements SplitUpdates.Source {}

  /**
   * Proves that the layouts were in force up to now, or throws {@link StreamOutdated}. Returns
   * notices.
   */
  List<String> audit();

  /** The same, for what was fetched just now. */
  void refresh();

  boolean knows(long partition);

  /** Null for a partition that is not, or cannot be shown to be, an article's. */
  @Nullable Source find(long partition);

  /** The articles that a partition which was not found may have been of. */
  List<Table> suspects(long partition);

  /** The articles that DDL which committed at a time of the server's may have been for. */
  List<Table> alteredAround(LocalDateTime commit);

  List<Table> all();

  DefinitionSource definitions();

  /** The stored bytes that a column of a row has now; null if the row cannot be found. */
  byte @Nullable [] fetch(Source source, Row row, int column);
}
