package dev.broadsheet.engine.subscriber;

import org.jspecify.annotations.Nullable;

/**
 * Alters one of a subscriber's tables towards a layout, within the open transaction. Columns are
 * given by the publisher's names, or by their index in the layout.
 */
public interface SubscriberColumns {
  boolean has(String column);

  /** Adds a column that allows NULL, with one value in all the rows that are there. */
  void add(int column, byte @Nullable [] fill);

  void drop(String column);

  void rename(String from, String to);

  /** Gives a column the layout's type, if it needs that and none of its values can be lost. */
  void widen(int column);

  void allowNull(String column);
}
