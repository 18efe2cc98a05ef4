/** Compares a subscriber with a snapshot. */
@NullMarked
package dev.broadsheet.apply.validate;

import org.jspecify.annotations.NullMarked;
