/** Keeps a publication going under its articles' names while its tables are renamed and dropped. */
@NullMarked
package dev.broadsheet.engine.naming;

import org.jspecify.annotations.NullMarked;
