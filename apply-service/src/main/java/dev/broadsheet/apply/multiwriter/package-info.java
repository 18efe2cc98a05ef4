/** Subscriptions whose subscribers write too: peers, and the sites of a hub. */
@NullMarked
package dev.broadsheet.apply.multiwriter;

import org.jspecify.annotations.NullMarked;
