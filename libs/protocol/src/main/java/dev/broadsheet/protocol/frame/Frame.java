package dev.broadsheet.protocol.frame;

import dev.broadsheet.model.binary.ByteWriter;

/** One Kafka record of the log and commands topics, with its checksum verified. */
public final class Frame {
  private final Envelope envelope;
  private final FrameHeader header;

  private Frame(Envelope envelope) {
    this.envelope = envelope;
    this.header = FrameHeader.read(envelope.header());
  }

  public static Frame parse(byte[] record) {
    return new Frame(Envelope.open(record));
  }

  public static byte[] seal(FrameHeader header, ByteWriter body) {
    ByteWriter head = new ByteWriter();
    header.write(head);
    return Envelope.seal(head, body.array(), 0, body.size());
  }

  public FrameHeader header() {
    return header;
  }

  byte[] body() {
    return envelope.body();
  }
}
