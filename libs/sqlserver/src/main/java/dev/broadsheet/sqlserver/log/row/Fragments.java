package dev.broadsheet.sqlserver.log.row;

import dev.broadsheet.model.change.RowLimit;
import dev.broadsheet.sqlserver.log.record.LogRecord;
import dev.broadsheet.sqlserver.log.record.Patch;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The pieces of off-row values that a transaction has written, each kept until a row points to it.
 *
 * <p>A piece has a header of 14 bytes that ends in its type, and then either data or links to other
 * pieces. A link gives the length up to its own end.
 */
final class Fragments {
  /** The length of a pointer to a root that is outside the row too. */
  static final int ROOT_POINTER = 16;

  private static final int HEADER = 14;
  private static final int SMALL_ROOT = 0;
  private static final int INTERNAL = 2;
  private static final int DATA = 3;
  private static final int LARGE_ROOT = 5;
  private static final int DEEPEST = 4;

  /** A value at the row limit takes twice that as UTF-16. */
  private final int mostBytes = 2 * RowLimit.bytes();

  private final Map<Long, Fragment> pieces = new LinkedHashMap<>();
  private long heldBytes;

  /** Takes how many of its bytes are right. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Fragment(byte[] bytes, int known) {}

  private record Part(Fragment fragment, int from, int length) {}

  boolean isEmpty() {
    return pieces.isEmpty();
  }

  void take(LogRecord record) {
    Fragment old = remove(record.address());
    Fragment next =
        switch (record.operation()) {
          case LogRecord.INSERT -> new Fragment(record.element(0), record.known(0));
          case LogRecord.DELETE -> null;
          default -> {
            Fragment patched = old;
            for (Patch patch : record.patches()) {
              patched = patched(patched, patch, record.context() == 5);
            }
            yield patched;
          }
        };
    if (next != null) {
      pieces.put(record.address(), next);
      heldBytes += next.bytes().length + 100;
    }
    while (heldBytes > mostBytes + (mostBytes >> 5)) {
      remove(pieces.keySet().iterator().next());
    }
  }

  /** Takes a value out. Null if this transaction did not write all of it. */
  @Nullable OffRowValue resolve(byte[] pointer) {
    ByteBuffer in = StoredValues.in(pointer, 0, pointer.length);
    List<Part> parts = new ArrayList<>();
    boolean found =
        pointer.length == ROOT_POINTER
            ? root(remove(in.getLong(8)), parts)
            : pointer.length >= 24
                && links(in, 12, (pointer.length - 12) / 12, Integer.BYTES, 0, parts);
    if (!found) {
      return null;
    }
    ByteBuffer value = ByteBuffer.allocate(parts.stream().mapToInt(Part::length).sum());
    BitSet holes = new BitSet();
    for (Part part : parts) {
      int known = Math.max(0, Math.min(part.length(), part.fragment().known() - part.from()));
      holes.set(value.position() + known, value.position() + part.length());
      value.put(part.fragment().bytes(), part.from(), part.length());
    }
    return new OffRowValue(value.array(), holes);
  }

  /**
   * A piece from before the transaction is known only if its data is written over from the start.
   */
  private static @Nullable Fragment patched(
      @Nullable Fragment old, Patch patch, boolean mayBeData) {
    if (old == null && mayBeData && patch.offset() == HEADER) {
      byte[] header = new byte[HEADER + patch.replaced()];
      header[HEADER - 2] = DATA;
      return new Fragment(patch.applyTo(header), HEADER + patch.known());
    }
    if (old == null || patch.offset() > old.bytes().length) {
      return null;
    }
    byte[] bytes =
        patch.applyTo(
            Arrays.copyOf(
                old.bytes(), Math.max(old.bytes().length, patch.offset() + patch.replaced())));
    boolean whole = old.known() == old.bytes().length && patch.known() == patch.after().length;
    return bytes.length > 8192
        ? null
        : new Fragment(
            bytes,
            whole
                ? bytes.length
                : old.known() < patch.offset() ? old.known() : patch.offset() + patch.known());
  }

  private boolean root(@Nullable Fragment root, List<Part> parts) {
    if (root == null) {
      return false;
    }
    ByteBuffer in = StoredValues.in(root.bytes(), 0, root.known());
    return switch (in.getChar(HEADER - 2)) {
      case SMALL_ROOT ->
          parts.add(
              new Part(
                  root,
                  Objects.checkFromIndexSize(20, in.getChar(HEADER), root.known()),
                  in.getChar(HEADER)));
      case LARGE_ROOT -> links(in, 24, in.getChar(16), Integer.BYTES, 0, parts);
      default -> false;
    };
  }

  private boolean links(
      ByteBuffer in, int first, int count, int width, int depth, List<Part> parts) {
    long reached = 0;
    for (int i = 0, at = first; i < count; i++, at += width + Long.BYTES) {
      long end = width == Long.BYTES ? in.getLong(at) : in.getInt(at);
      Fragment piece = remove(in.getLong(at + width));
      if (piece == null
          || end < reached
          || end > mostBytes
          || !follow(piece, (int) (end - reached), depth, parts)) {
        return false;
      }
      reached = end;
    }
    return true;
  }

  private boolean follow(Fragment piece, int length, int depth, List<Part> parts) {
    ByteBuffer in = StoredValues.in(piece.bytes(), 0, piece.known());
    if (in.getChar(HEADER - 2) == DATA) {
      return piece.bytes().length - HEADER >= length && parts.add(new Part(piece, HEADER, length));
    }
    int before = parts.size();
    return in.getChar(HEADER - 2) == INTERNAL
        && depth < DEEPEST
        && 20 + 16 * in.getChar(16) <= piece.known()
        && links(in, 20, in.getChar(16), Long.BYTES, depth + 1, parts)
        && parts.subList(before, parts.size()).stream().mapToLong(Part::length).sum() == length;
  }

  private @Nullable Fragment remove(long address) {
    Fragment piece = pieces.remove(address);
    heldBytes -= piece == null ? 0 : piece.bytes().length + 100;
    return piece;
  }
}
