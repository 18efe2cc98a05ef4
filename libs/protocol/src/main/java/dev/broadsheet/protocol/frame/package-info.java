/** The records of the log and commands topics. See docs/formats.md. */
@NullMarked
package dev.broadsheet.protocol.frame;

import org.jspecify.annotations.NullMarked;
