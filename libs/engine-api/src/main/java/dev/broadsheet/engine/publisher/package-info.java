/** A publication's view of its database: its changes and its snapshots. */
@NullMarked
package dev.broadsheet.engine.publisher;

import org.jspecify.annotations.NullMarked;
