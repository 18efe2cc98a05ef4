/** Applies commands exactly once, in whole transactions. */
@NullMarked
package dev.broadsheet.apply.stream;

import org.jspecify.annotations.NullMarked;
