/** Row filters and column lists as they are written: what an article publishes of its table. */
@NullMarked
package dev.broadsheet.model.filter;

import org.jspecify.annotations.NullMarked;
