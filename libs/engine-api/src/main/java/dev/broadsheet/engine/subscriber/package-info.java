/** A subscription's view of its database: its tables, its procedures and its place. */
@NullMarked
package dev.broadsheet.engine.subscriber;

import org.jspecify.annotations.NullMarked;
