package dev.broadsheet.apply.definition;

import dev.broadsheet.model.table.Element;
import org.jspecify.annotations.Nullable;

/**
 * Ties one of the publisher's elements to the subscriber's.
 *
 * @param source as it was last carried
 * @param own as it was last read; null if the user has dropped it or has one of their own, so that
 *     it is left alone
 */
public record Link(Element source, @Nullable Element own) {
  /** The subscriber's, or what it would have been. */
  Element local() {
    return own == null ? source : own;
  }
}
