/**
 * How a command's process ends: with an error for its user, and with what it has started closed.
 */
@NullMarked
package dev.broadsheet.cli.process;

import org.jspecify.annotations.NullMarked;
