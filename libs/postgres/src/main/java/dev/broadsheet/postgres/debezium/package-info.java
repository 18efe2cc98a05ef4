/** PostgreSQL's types as Debezium writes them. */
@NullMarked
package dev.broadsheet.postgres.debezium;

import org.jspecify.annotations.NullMarked;
