/** What a subscription says of itself. */
@NullMarked
package dev.broadsheet.apply.report;

import org.jspecify.annotations.NullMarked;
