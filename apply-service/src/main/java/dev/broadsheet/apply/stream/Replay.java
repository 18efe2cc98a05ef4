package dev.broadsheet.apply.stream;

/** A group has failed, and has to be rolled back and read again, with more caution. */
public final class Replay extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public Replay() {
    super(null, null, false, false);
  }
}
