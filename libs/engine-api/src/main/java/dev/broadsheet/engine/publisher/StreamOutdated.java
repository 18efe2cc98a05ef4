package dev.broadsheet.engine.publisher;

/** The tables to read have changed. A new stream takes them up, from the last checkpoint. */
public final class StreamOutdated extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final boolean verified;

  public StreamOutdated(String why) {
    this(why, false);
  }

  public StreamOutdated(String why, boolean verified) {
    super(why, null, false, false);
    this.verified = verified;
  }

  /** As {@link ChangeStream#hasVerified}, of the stream that has ended. */
  public boolean hasVerified() {
    return verified;
  }
}
