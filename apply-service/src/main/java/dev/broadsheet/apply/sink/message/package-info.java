/** Delivers changes as JSON messages. */
@NullMarked
package dev.broadsheet.apply.sink.message;

import org.jspecify.annotations.NullMarked;
