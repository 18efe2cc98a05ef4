package dev.broadsheet.sqlserver.capture;

import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.table.TableName;

/**
 * An article as it was when it was added.
 *
 * @param source names what records its changes, such as a capture instance
 * @param stamp lets the method notice rows that came or went without being recorded
 * @param since from where the source has its changes, if it came after the publication's start
 * @param misses how often it has been found to have had writes that were not recorded
 */
public record ArticleRecord(
    int id, TableName name, String source, String stamp, Position since, long misses) {
  /** Whether its source has all that the transaction at a position did to the table. */
  public boolean covers(Position position) {
    return position.isAfter(since);
  }

  /** Changes whenever subscribers may lack some of the table's changes. */
  public String capturePeriod() {
    return "since " + since.text() + (misses == 0 ? "" : " missed " + misses);
  }
}
