/** Where changes go. */
@NullMarked
package dev.broadsheet.apply.sink;

import org.jspecify.annotations.NullMarked;
