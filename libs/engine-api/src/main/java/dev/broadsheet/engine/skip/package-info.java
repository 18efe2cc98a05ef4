/** What capture does about a row that it cannot carry: it stops and names it, or skips it. */
@NullMarked
package dev.broadsheet.engine.skip;

import org.jspecify.annotations.NullMarked;
