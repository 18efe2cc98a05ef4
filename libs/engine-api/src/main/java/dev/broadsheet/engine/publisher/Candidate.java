package dev.broadsheet.engine.publisher;

import dev.broadsheet.model.table.TableName;

/**
 * A table that a publication could name.
 *
 * @param publishable false if it has no key, and the default capture method may need one
 */
public record Candidate(TableName name, boolean publishable) {}
