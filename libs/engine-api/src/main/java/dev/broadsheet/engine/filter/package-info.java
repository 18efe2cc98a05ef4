/** Applies articles' filters and column lists, and asks the publisher where only it can tell. */
@NullMarked
package dev.broadsheet.engine.filter;

import org.jspecify.annotations.NullMarked;
