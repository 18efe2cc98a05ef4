package dev.broadsheet.model.filter;

import dev.broadsheet.model.engine.FilterServer;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import java.util.List;

/**
 * Binds selections to layouts, for one job. They share its connection to the publisher, and the
 * answers that it has had.
 */
public final class Filters {

  private final FilterServer server;
  private final Answers answers = new Answers();

  public Filters(FilterServer server) {
    this.server = server;
  }

  /**
   * Throws {@code InvalidArticle} if the selection names what the layout lacks, or leaves its key
   * out, or the publisher refuses its filter.
   */
  public Selected select(Selection selection, Table layout) {
    Filter filter = selection.filter();
    try {
      return new Selected(
          selection,
          layout,
          filter == null ? null : new Evaluator(filter, layout, server, answers));
    } catch (IllegalArgumentException e) {
      throw Selection.unfit(layout.name(), "filter", String.valueOf(e.getMessage()));
    }
  }

  /** What subscribers get of a definition. */
  public TableDefinition select(Selection selection, TableDefinition definition) {
    List<Table> parts =
        definition.parts().stream().map(part -> select(selection, part).layout()).toList();
    return selection.columns() != null
        ? definition.outlined(definition.name(), parts)
        : definition.withParts(parts);
  }

  /** Gives up the connection until the publisher is next asked. */
  public void disconnect() {
    server.disconnect();
  }
}
