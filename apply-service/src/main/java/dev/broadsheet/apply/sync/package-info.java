/** Copies and repairs tables, beside the stream. */
@NullMarked
package dev.broadsheet.apply.sync;

import org.jspecify.annotations.NullMarked;
