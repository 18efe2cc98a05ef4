package dev.broadsheet.model.change;

/** How a subscriber's row differs from the publisher's. */
public enum RowDifference {
  Missing,
  Extra,
  Different
}
