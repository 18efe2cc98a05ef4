package dev.broadsheet.engine.subscriber;

import java.util.Set;

/**
 * The foreign keys of one of the subscriber's tables that are checked for replicated rows. Tables
 * go by the catalog's ids, and a partition by its whole table's. A key may be known at only one of
 * its ends.
 *
 * @param parents the tables that it refers to
 * @param children those that refer to it
 */
public record LiveForeignKeys(long table, Set<Long> parents, Set<Long> children) {}
