package dev.broadsheet.engine.publisher;

/** The tables to read have changed. A new stream takes them up, from the last checkpoint. */
public final class StreamOutdated extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public StreamOutdated(String why) {
    super(why, null, false, false);
  }
}
