/** Scratch files, for what does not fit in memory. */
@NullMarked
package dev.broadsheet.compare.scratch;

import org.jspecify.annotations.NullMarked;
