/**
 * Finds the rows that differ between two sides in bounded memory, for validation and for capture by
 * difference.
 */
@NullMarked
package dev.broadsheet.compare;

import org.jspecify.annotations.NullMarked;
