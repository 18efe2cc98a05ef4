/** What a publication asks of its publisher. */
@NullMarked
package dev.broadsheet.model.plan;

import org.jspecify.annotations.NullMarked;
