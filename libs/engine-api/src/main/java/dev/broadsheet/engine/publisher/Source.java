package dev.broadsheet.engine.publisher;

import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.engine.connection.Installed;
import java.util.List;

/**
 * Where a publication's rows come from: a database that records its changes, or one that is only
 * read.
 */
public sealed interface Source extends Installed permits Publisher, TableSource {
  /** The preflight that a new publication has to pass. It changes nothing. */
  List<Finding> check();

  /** The DDL that setting the publication up still takes, for an administrator to run instead. */
  default String script() {
    return "";
  }
}
