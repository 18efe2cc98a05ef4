/** Writes changes to a subscriber's tables. */
@NullMarked
package dev.broadsheet.apply.sink.table;

import org.jspecify.annotations.NullMarked;
