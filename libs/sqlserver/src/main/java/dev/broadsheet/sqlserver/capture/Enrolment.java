package dev.broadsheet.sqlserver.capture;

import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.table.TableName;

/**
 * An article as it was when it was added.
 *
 * @param source names what records its changes, such as a capture instance
 * @param stamp lets the method notice rows that came or went without being recorded
 * @param since from where the source has its changes, if it came after the publication's start
 */
public record Enrolment(int id, TableName name, String source, String stamp, Position since) {
  /** Whether its source has all that the transaction at a position did to the table. */
  public boolean covers(Position position) {
    return position.isAfter(since);
  }

  /** The same article, with a tenure that begins at a position. */
  public Enrolment from(Position position) {
    return new Enrolment(id, name, source, stamp, position);
  }

  public Enrolment(int id, TableName name, String source, String stamp) {
    this(id, name, source, stamp, Position.START);
  }
}
