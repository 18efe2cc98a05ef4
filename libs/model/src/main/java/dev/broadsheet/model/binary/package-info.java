/** The primitives that the binary formats are made of. */
@NullMarked
package dev.broadsheet.model.binary;

import org.jspecify.annotations.NullMarked;
