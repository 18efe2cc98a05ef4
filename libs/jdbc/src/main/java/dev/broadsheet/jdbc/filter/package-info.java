/** What the engines share in putting a filter to a server. */
@NullMarked
package dev.broadsheet.jdbc.filter;

import org.jspecify.annotations.NullMarked;
