/**
 * Turns three definitions into statements: the one last carried, the publisher's, and the
 * subscriber's.
 */
@NullMarked
package dev.broadsheet.apply.definition;

import org.jspecify.annotations.NullMarked;
