package dev.broadsheet.jdbc.filter;

import dev.broadsheet.model.table.ColumnType;

/**
 * A value in a statement.
 *
 * @param sql an expression that needs no parentheses, such as a column's quoted name
 * @param type as the server that runs the statement declares it
 */
public record SqlValue(String sql, ColumnType type) {}
