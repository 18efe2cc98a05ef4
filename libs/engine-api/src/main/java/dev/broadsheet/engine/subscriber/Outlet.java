package dev.broadsheet.engine.subscriber;

/** A recipient of messages, which get there in order once they are committed. */
public interface Outlet extends Recipient {
  /**
   * Takes JSON in UTF-8. A message that is refused for its size is reported with severity {@code
   * ROW}.
   */
  void send(byte[] key, byte[] message);
}
