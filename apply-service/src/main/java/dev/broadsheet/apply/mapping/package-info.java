/** What a subscription's mappings make of the publisher's tables and rows. */
@NullMarked
package dev.broadsheet.apply.mapping;

import org.jspecify.annotations.NullMarked;
