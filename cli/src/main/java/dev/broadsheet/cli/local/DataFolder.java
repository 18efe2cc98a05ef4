package dev.broadsheet.cli.local;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.runtime.DataDisk;
import dev.broadsheet.runtime.PrivateFiles;
import dev.broadsheet.runtime.folder.RequestFolder;
import dev.broadsheet.runtime.http.ApiToken;
import dev.broadsheet.runtime.secret.Secrets;
import java.io.IOException;
import java.io.Reader;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * An installation's state on disk, which one run at a time may use. See docs/internals/formats.md.
 */
public final class DataFolder implements AutoCloseable {
  private static final String FORMAT = "1";
  private static final String OUTSIDE_MARK = "outside-kafka";

  private static final String KAFKA = DataDisk.KAFKA;
  private static final String SCRATCH = "scratch";
  private static final String IGNORE = ".gitignore";
  private static final String TOKEN = "api-token";
  private static final String CLIENT = "kafka-client.properties";
  private static final Set<String> CONTENT =
      Set.of(
          KAFKA,
          SCRATCH,
          TOKEN,
          CLIENT,
          OUTSIDE_MARK,
          DataDisk.PROBE,
          Secrets.COPIES,
          RequestFolder.NAME,
          "lock",
          IGNORE,
          "installation.properties");

  private final Path folder;
  private final FileChannel lock;
  private final Properties stored = new Properties();
  private final ApiToken token;

  DataFolder(Path folder) {
    this.folder = folder.toAbsolutePath();
    try {
      prepare(folder);
      lock =
          FileChannel.open(
              folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      if (lock.tryLock() == null) {
        throw new OverlappingFileLockException();
      }
      PrivateFiles.close(folder.resolve("lock"));
      PrivateFiles.folder(folder.resolve(RequestFolder.NAME));
      load(folder.resolve("installation.properties"));
      Optional<ApiToken> kept = token(folder);
      token = kept.orElseGet(() -> new ApiToken(Passwords.generate()));
      if (kept.isEmpty()) {
        PrivateFiles.write(folder.resolve(TOKEN), token.value() + "\n");
      }
    } catch (OverlappingFileLockException e) {
      throw new UserError(
          "another run is using " + folder + ". Stop it, or give this one its own --data.", e);
    } catch (IOException e) {
      throw unusable(folder, e);
    }
  }

  /**
   * Creates a data folder, or closes one that an earlier release left open. A folder that also
   * holds other things may be meant for other users too, so there only Broadsheet's are closed.
   */
  public static void prepare(Path folder) {
    try {
      if (!Files.isDirectory(folder)) {
        PrivateFiles.folder(folder);
      }
      List<Path> entries;
      try (Stream<Path> listing = Files.list(folder)) {
        entries = listing.toList();
      }
      List<Path> own =
          entries.stream().filter(it -> CONTENT.contains(it.getFileName().toString())).toList();
      // A volume's root may belong to another user, who has let this one write there.
      if (own.size() == entries.size()
          && Files.getOwner(folder).equals(Files.getOwner(PrivateFiles.folder(scratch(folder))))) {
        PrivateFiles.close(folder);
        // By default it is inside the folder of resources, which may be under version control.
        if (!Files.exists(folder.resolve(IGNORE))) {
          PrivateFiles.write(folder.resolve(IGNORE), "*\n");
        }
      }
      for (Path entry : own) {
        PrivateFiles.close(entry);
      }
      PrivateFiles.folder(scratch(folder));
    } catch (IOException e) {
      throw unusable(folder, e);
    }
  }

  private static UserError unusable(Path folder, IOException e) {
    DataDisk disk = DataDisk.measure(folder);
    if (disk.isLow() && disk.fault().isPresent()) {
      throw disk.fault().get().exception(e);
    }
    return new UserError(
        "cannot keep data in "
            + folder
            + " ("
            + e
            + "). Give --data a folder of your own, on a disk that has room.",
        e);
  }

  /** The services' temporary folder. */
  static Path scratch(Path folder) {
    return folder.resolve(SCRATCH);
  }

  /** Empty if there is none, or this user may not read it. */
  static Optional<ApiToken> token(Path folder) {
    try {
      return Optional.of(new ApiToken(Files.readString(folder.resolve(TOKEN))));
    } catch (IOException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  ApiToken token() {
    return token;
  }

  /** The embedded broker would only fail, again and again. */
  void requireRoom() {
    DataDisk.measure(folder)
        .fault()
        .ifPresent(
            fault -> {
              throw fault.exception();
            });
  }

  /** Leaves the embedded broker's address and login for the owner's other Kafka clients. */
  void describeBroker(Map<String, String> client) throws IOException {
    PrivateFiles.write(
        folder.resolve(CLIENT),
        client.entrySet().stream().map(it -> it + "\n").sorted().collect(joining()));
  }

  /** Keeps this installation's topics apart from any other's on a shared broker. */
  String topicPrefix() {
    return stored.getProperty("topic-prefix");
  }

  /** The children work here, where Quarkus finds no stray {@code .env} or configuration. */
  Path path() {
    return folder;
  }

  /**
   * Another broker would have an empty catalog, so every resource would start anew and leave its
   * slot behind, holding the publisher's log.
   */
  void requireSameBroker(boolean embedded) {
    if (Files.exists(embedded ? folder.resolve(OUTSIDE_MARK) : kafka())) {
      throw new UserError(
          folder
              + " belongs to a run "
              + (embedded ? "with" : "without")
              + " --kafka. Start it the same way; or remove its resources, let it clean up, and use a new --data.");
    }
  }

  void requireSameCluster(String id) throws IOException {
    Path mark = folder.resolve(OUTSIDE_MARK);
    if (!Files.exists(mark)) {
      PrivateFiles.write(mark, id);
    } else if (!Files.readString(mark).equals(id)) {
      throw new UserError(
          folder
              + " belongs to another Kafka cluster. Give that one to --kafka; or, if it is gone, drop the old slots on the publishers and use a new --data.");
    }
  }

  Path kafka() {
    return folder.resolve(KAFKA);
  }

  private void load(Path file) throws IOException {
    if (!Files.exists(file)) {
      UUID id = UUID.randomUUID();
      PrivateFiles.write(
          file,
          "format=" + FORMAT + "\ntopic-prefix=broadsheet-" + id.toString().substring(0, 8) + "\n");
    }
    try (Reader in = Files.newBufferedReader(file)) {
      stored.load(in);
    }
    if (!FORMAT.equals(stored.getProperty("format")) || !stored.containsKey("topic-prefix")) {
      throw new UserError(
          file + " is damaged, or from a later release. Restore it, or run that release.");
    }
  }

  @Override
  public void close() throws IOException {
    lock.close();
  }
}
