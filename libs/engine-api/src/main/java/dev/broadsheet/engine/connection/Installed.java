package dev.broadsheet.engine.connection;

/** One resource's presence in a database, which can be taken out again. */
public interface Installed extends AutoCloseable {
  /** Removes what Broadsheet created for the resource, and no user's table or row. */
  void remove();

  @Override
  void close();
}
