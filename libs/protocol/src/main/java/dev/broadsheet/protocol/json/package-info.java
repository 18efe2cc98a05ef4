/** The form of every stored record that is not binary. */
@NullMarked
package dev.broadsheet.protocol.json;

import org.jspecify.annotations.NullMarked;
