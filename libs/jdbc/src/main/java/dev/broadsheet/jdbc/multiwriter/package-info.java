/**
 * A database as one of several writers: its row versions, how they are read, and how they are
 * written.
 */
@NullMarked
package dev.broadsheet.jdbc.multiwriter;

import org.jspecify.annotations.NullMarked;
