/** Which rows of a subscriber's tables a subscription answers for, and may delete. */
@NullMarked
package dev.broadsheet.apply.share;

import org.jspecify.annotations.NullMarked;
