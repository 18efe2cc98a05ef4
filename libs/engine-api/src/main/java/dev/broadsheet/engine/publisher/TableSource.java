package dev.broadsheet.engine.publisher;

/** A publication's tables and views, for a method that only ever reads them. */
public non-sealed interface TableSource extends Source {

  /**
   * Fixes a consistent view, in which each article has one part and one range. Its checkpoint only
   * names the database, as {@link Subscriber#identity} does.
   */
  Snapshot snapshot();

  /** It has created nothing. */
  @Override
  default void remove() {}
}
