/** PostgreSQL as one of several writers. */
@NullMarked
package dev.broadsheet.postgres.multiwriter;

import org.jspecify.annotations.NullMarked;
