package dev.broadsheet.postgres.session;

import dev.broadsheet.model.fault.ReplicationException;
import java.io.IOException;
import java.lang.reflect.Field;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyOut;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.PGStream;
import org.postgresql.core.QueryExecutorBase;

/**
 * The messages that the server sends in a COPY or a replication stream, read through a window of
 * fixed size.
 *
 * <p>The driver would allocate each message whole, so a row that is larger than the heap could not
 * even be stepped over. Data messages are therefore taken from the driver's stream directly, and
 * the driver gets the others, which end the operation.
 */
public final class CopyInput {
  private static final int WINDOW = 64 << 10;

  private final Session session;
  private final PGStream stream;
  private final CopyOut copy;
  private final byte[] own = new byte[WINDOW];
  private byte[] window = own;
  private int at;
  private int end;
  private int unfetched;

  CopyInput(Session session, PGStream stream, CopyOut copy) {
    this.session = session;
    this.stream = stream;
    this.copy = copy;
  }

  /** The driver has no public way to its stream. */
  static PGStream streamOf(Connection connection) throws SQLException {
    try {
      Field field = QueryExecutorBase.class.getDeclaredField("pgStream");
      field.setAccessible(true);
      return (PGStream) field.get(connection.unwrap(BaseConnection.class).getQueryExecutor());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("the PostgreSQL driver is not the one that was built with", e);
    }
  }

  /** Whether a message has begun to arrive, once the present one has been read. */
  public boolean isPending() {
    skip(remaining());
    try {
      return stream.hasMessagePending();
    } catch (IOException e) {
      throw broken(e);
    }
  }

  /** Waits for the next message, and returns false if the server has ended the operation. */
  public boolean next() {
    skip(remaining());
    at = 0;
    end = 0;
    try {
      while (stream.peekChar() == 'N') {
        stream.receiveChar();
        discard(stream.receiveInteger4() - Integer.BYTES);
      }
      if (stream.peekChar() == 'd') {
        stream.receiveChar();
        unfetched = stream.receiveInteger4() - Integer.BYTES;
        window = own;
        fetch();
        return true;
      }
      byte[] whole = copy.readFromCopy(true);
      window = whole == null ? own : whole;
      end = whole == null ? 0 : whole.length;
      return whole != null;
    } catch (IOException e) {
      throw broken(e);
    } catch (SQLException e) {
      throw session.fault(e);
    }
  }

  public int remaining() {
    return end - at + unfetched;
  }

  /** The array that a new message starts, if it is all there. The caller may overwrite it. */
  public byte @Nullable [] whole() {
    return unfetched == 0 ? window : null;
  }

  public byte peek() {
    if (at == end) {
      fetch();
    }
    return window[at];
  }

  public byte get() {
    byte next = peek();
    at++;
    return next;
  }

  public int getShort() {
    return (get() & 0xFF) << 8 | (get() & 0xFF);
  }

  public int getInt() {
    return getShort() << 16 | getShort();
  }

  public long getLong() {
    return (long) getInt() << 32 | Integer.toUnsignedLong(getInt());
  }

  public byte[] get(int length) {
    byte[] bytes = new byte[length];
    for (int done = 0; done < length; ) {
      peek();
      int step = Math.min(length - done, end - at);
      System.arraycopy(window, at, bytes, done, step);
      at += step;
      done += step;
    }
    return bytes;
  }

  public void skip(int length) {
    for (int left = length; left > 0; ) {
      peek();
      int step = Math.min(left, end - at);
      at += step;
      left -= step;
    }
  }

  private void fetch() {
    if (unfetched == 0) {
      throw new IllegalStateException("the server's message ends too soon");
    }
    at = 0;
    end = Math.min(unfetched, WINDOW);
    unfetched -= end;
    try {
      stream.receive(own, 0, end);
    } catch (IOException e) {
      throw broken(e);
    }
  }

  /** The driver's own skip does not end when the connection does. */
  private void discard(int length) throws IOException {
    for (int left = length; left > 0; left -= WINDOW) {
      stream.receive(own, 0, Math.min(left, WINDOW));
    }
  }

  private ReplicationException broken(IOException e) {
    return session.fault(new SQLException("the connection failed while it was read", "08006", e));
  }
}
