package dev.broadsheet.cli.local;

import dev.broadsheet.cli.process.UserError;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/** TCP ports on loopback, the only address that anything here listens on. */
public final class Ports {
  public static final String LOOPBACK = "127.0.0.1";
  public static final int DEFAULT_HTTP = 8470;

  private static final Set<Integer> GIVEN = ConcurrentHashMap.newKeySet();

  private Ports() {}

  public static int valid(int port) {
    if (port < 1 || port > 65_535) {
      throw new UserError("--port must be from 1 to 65535.");
    }
    return port;
  }

  /**
   * A port that nothing uses. It is below the range that outgoing connections take theirs from, so
   * that it is still free when a child process binds it, or binds it again.
   */
  public static int free() {
    return firstFree(ThreadLocalRandom.current().ints(15_000, 32_000));
  }

  static int firstFree(IntStream candidates) {
    return candidates.filter(port -> isFree(port) && GIVEN.add(port)).findFirst().orElseThrow();
  }

  /**
   * Keeps a port that the user has named from {@link #free}, and says whether it can be had. A
   * service that is given one port twice starts without complaint, and its two servers take turns
   * to answer.
   */
  static boolean reserve(int port) {
    GIVEN.add(port);
    return isFree(port);
  }

  /** Reserves the value of {@code --port}, or refuses it. */
  public static int claim(int port) {
    if (!reserve(valid(port))) {
      throw new UserError(
          "port " + port + " is in use. Stop what has it, or choose another with --port.");
    }
    return port;
  }

  public static boolean isFree(int port) {
    try (ServerSocket socket = new ServerSocket()) {
      socket.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
