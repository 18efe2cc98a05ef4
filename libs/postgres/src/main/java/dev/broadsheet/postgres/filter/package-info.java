/** Filters in PostgreSQL's dialect, and the server's verdict on them. */
@NullMarked
package dev.broadsheet.postgres.filter;

import org.jspecify.annotations.NullMarked;
