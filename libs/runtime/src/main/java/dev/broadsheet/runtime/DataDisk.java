package dev.broadsheet.runtime;

import static java.util.Objects.requireNonNullElse;

import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The room on the disk that a data folder is on, at one moment.
 *
 * @param refusal why a small file cannot be written there, as when a quota or the inodes have run
 *     out
 */
public record DataDisk(Path folder, long free, long size, @Nullable String refusal) {
  /** The embedded broker's folder in the data folder. */
  public static final String KAFKA = "kafka";

  /** The file that tries the disk out. */
  public static final String PROBE = ".disk-probe";

  /** A broker that has failed to write leaves a little. */
  private static final long FULL = 8L << 20;

  private static final long LOW_AT_LEAST = 64L << 20;
  private static final long LOW_AT_MOST = 10L << 30;
  private static final String MAKE_ROOM =
      "Free space on that disk or enlarge it, or stop the run and move the whole folder to a larger one. Delete nothing in the folder.";

  public static DataDisk measure(Path folder) {
    File file = folder.toFile();
    String refusal = null;
    try {
      Files.write(
          folder.resolve(PROBE),
          new byte[4096],
          StandardOpenOption.CREATE,
          StandardOpenOption.WRITE,
          StandardOpenOption.DELETE_ON_CLOSE);
    } catch (IOException e) {
      refusal =
          e instanceof FileSystemException refused
              ? requireNonNullElse(refused.getReason(), e.getClass().getSimpleName())
              : e.getMessage();
    }
    return new DataDisk(folder, file.getUsableSpace(), file.getTotalSpace(), refusal);
  }

  /** Present if nothing more can be stored. */
  public Optional<Fault> fault() {
    boolean full = size > 0 && free < FULL;
    if (!full && refusal == null) {
      return Optional.empty();
    }
    String state = full ? " is full." : " is full or cannot be written to (" + refusal + ").";
    return Optional.of(
        Reason.DiskFull.fault(
            "The disk of the data folder " + folder + state,
            "The disk of the data folder" + state,
            MAKE_ROOM
                + " Nothing is lost while the publishers keep their logs, and replication goes on once there is room."));
  }

  /** Whether less than a tenth is left, within reason. */
  public boolean isLow() {
    return size > 0 && free < Math.max(LOW_AT_LEAST, Math.min(size / 10, LOW_AT_MOST));
  }

  /** What the user should know, if anything. */
  public Optional<String> warning(boolean withPath) {
    return fault()
        .map(it -> it.message(withPath))
        .or(
            () ->
                Optional.of(
                        String.format(
                            Locale.ROOT,
                            "The disk of the data folder%s is nearly full: %,d of %,d MiB are left. Replication stops when it is full. %s",
                            withPath ? " " + folder : "",
                            free >> 20,
                            size >> 20,
                            MAKE_ROOM))
                    .filter(unused -> isLow()));
  }
}
