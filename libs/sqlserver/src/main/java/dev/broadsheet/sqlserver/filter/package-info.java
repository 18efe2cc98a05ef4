/** Filters in T-SQL, and the server's verdict on them. */
@NullMarked
package dev.broadsheet.sqlserver.filter;

import org.jspecify.annotations.NullMarked;
