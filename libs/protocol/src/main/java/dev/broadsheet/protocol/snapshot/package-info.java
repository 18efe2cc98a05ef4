/** The records of a snapshot topic. */
@NullMarked
package dev.broadsheet.protocol.snapshot;

import org.jspecify.annotations.NullMarked;
