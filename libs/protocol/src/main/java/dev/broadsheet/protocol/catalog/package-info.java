/** The records of the catalog topic. */
@NullMarked
package dev.broadsheet.protocol.catalog;

import org.jspecify.annotations.NullMarked;
