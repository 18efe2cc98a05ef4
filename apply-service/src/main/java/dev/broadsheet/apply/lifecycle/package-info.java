/** The states of a subscription's tables, and the one function that moves them on. */
@NullMarked
package dev.broadsheet.apply.lifecycle;

import org.jspecify.annotations.NullMarked;
