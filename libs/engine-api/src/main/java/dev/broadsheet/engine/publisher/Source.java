package dev.broadsheet.engine.publisher;

import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.engine.connection.Installed;
import dev.broadsheet.model.plan.ArticleNames;
import dev.broadsheet.model.table.TableName;
import java.util.List;
import java.util.Map;

/**
 * Where a publication's rows come from: a database that records its changes, or one that is only
 * read.
 */
public sealed interface Source extends Installed permits Publisher, TableSource {
  /** The preflight that a new publication has to pass. It changes nothing. */
  List<Finding> check();

  /** Every table that an article could stand for, and every view. */
  default List<ArticleNames.Listed> tables() {
    return List.of();
  }

  /** The id of the table that was last published under each name, if the database keeps that. */
  default Map<TableName, String> lastSeen() {
    return Map.of();
  }

  /** What has become of its articles' tables, as far as it goes by that. */
  default ArticleNames names() {
    return ArticleNames.UNCHANGED;
  }

  /** The DDL that setting the publication up still takes, for an administrator to run instead. */
  default String script() {
    return "";
  }
}
