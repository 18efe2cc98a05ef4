package dev.broadsheet.engine.publisher;

import dev.broadsheet.model.table.TableName;

/**
 * A table that a publication could name.
 *
 * @param keyed whether it has a key that tells its rows apart
 */
public record Candidate(TableName name, boolean keyed) {}
