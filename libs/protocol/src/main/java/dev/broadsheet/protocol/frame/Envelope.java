package dev.broadsheet.protocol.frame;

import dev.broadsheet.model.binary.ByteReader;
import dev.broadsheet.model.binary.ByteWriter;
import dev.broadsheet.model.fault.FormatFaults;
import io.airlift.compress.MalformedInputException;
import io.airlift.compress.lz4.Lz4Compressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import java.util.zip.CRC32C;

/**
 * The outside of every binary record: a format version, a plain header, a compressed body and a
 * checksum over them all. The header can be read without expanding the body.
 */
public final class Envelope {
  /**
   * The most that a body holds before compression. It keeps records below Kafka's default limit.
   */
  public static final int BODY_BYTES = 512 << 10;

  private static final int VERSION = 1;

  private final byte[] record;
  private final int headerEnd;

  private Envelope(byte[] record) {
    this.record = record;
    ByteReader in = new ByteReader(record, 1, record.length);
    this.headerEnd = 1 + Integer.BYTES + in.getInt();
  }

  public static byte[] seal(ByteWriter header, byte[] body, int from, int length) {
    ByteWriter out = new ByteWriter().put(VERSION).putInt(header.size());
    out.put(header.array(), 0, header.size()).putNumber(length);
    Lz4Compressor lz4 = new Lz4Compressor();
    byte[] packed = new byte[lz4.maxCompressedLength(length)];
    out.put(packed, 0, lz4.compress(body, from, length, packed, 0, packed.length));
    return out.putInt(checksum(out.array(), out.size())).toArray();
  }

  /** Checks a record's version and checksum. */
  public static Envelope open(byte[] record) {
    int end = record.length - Integer.BYTES;
    if (end < 1 || new ByteReader(record, end, record.length).getInt() != checksum(record, end)) {
      throw FormatFaults.damaged("its checksum does not match");
    }
    if (record[0] != VERSION) {
      throw FormatFaults.newer("A Kafka record", record[0]);
    }
    return new Envelope(record);
  }

  public ByteReader header() {
    return new ByteReader(record, 1 + Integer.BYTES, headerEnd);
  }

  public byte[] body() {
    ByteReader in = new ByteReader(record, headerEnd, record.length - Integer.BYTES);
    int length = in.getCount();
    if (length < 0 || length > BODY_BYTES) {
      throw FormatFaults.damaged("its body is larger than any that Broadsheet writes");
    }
    byte[] body = new byte[length];
    try {
      if (new Lz4Decompressor().decompress(record, in.index(), in.remaining(), body, 0, length)
          != length) {
        throw FormatFaults.damaged("its body is shorter than it says");
      }
    } catch (MalformedInputException e) {
      throw FormatFaults.damaged("its body cannot be expanded");
    }
    return body;
  }

  private static int checksum(byte[] bytes, int length) {
    CRC32C crc = new CRC32C();
    crc.update(bytes, 0, length);
    return (int) crc.getValue();
  }
}
