/**
 * The rules by which several nodes write the same rows and end alike.
 * docs/reference/multi-writer.md explains them.
 */
@NullMarked
package dev.broadsheet.multiwriter;

import org.jspecify.annotations.NullMarked;
