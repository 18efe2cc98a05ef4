/** Reads a snapshot, and brings its rows forward to a later position. */
@NullMarked
package dev.broadsheet.apply.snapshot;

import org.jspecify.annotations.NullMarked;
