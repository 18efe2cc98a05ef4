/** Delivers changes through a subscriber's procedures. */
@NullMarked
package dev.broadsheet.apply.sink.procedure;

import org.jspecify.annotations.NullMarked;
