package dev.broadsheet.engine.publisher;

import dev.broadsheet.model.table.TableDefinition;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The definitions of a stream's articles, and of the sequences that its wildcards match. */
public interface DefinitionSource {
  /**
   * As they are now. It is cheap while nothing changes, and then gives the same objects.
   *
   * @return empty if some are locked, or are too many for one call
   */
  Optional<List<TableDefinition>> read();

  /** The last value that each of their sequences has given out, by its element's id. */
  Map<String, BigInteger> sequences();

  /** Whether they are as of the stream's position, and not of now. */
  default boolean followsStream() {
    return false;
  }
}
