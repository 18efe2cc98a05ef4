package dev.broadsheet.runtime.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.protocol.json.Json;
import dev.broadsheet.runtime.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Where the command line leaves what it asks of a run, a file for each request. It is in the data
 * folder, which lives as long as the resources' UIDs do, and which is not under version control.
 */
public final class RequestFolder {
  public static final String NAME = "requests";

  private static final String EDIT = "edit-";
  private static final String DELETION = "delete-";

  /** What a killed command has left must not delete a resource that later goes by a slip. */
  private static final Duration DELETION_LIFE = Duration.ofMinutes(1);

  private final Path folder;

  /** No file is ever rewritten, so each is read once. Their names are in the order of writing. */
  private final Map<String, ResourceEdit> edits = new TreeMap<>();

  private List<DeletionRequest> deletions = List.of();
  private List<String> problems = List.of();

  /**
   * What has been asked.
   *
   * @param edits the latest of each field, the oldest first
   */
  public record Asked(
      List<ResourceEdit> edits, List<DeletionRequest> deletions, List<String> problems) {
    public static final Asked NOTHING = new Asked(List.of(), List.of(), List.of());

    /** Without the edits of resources that are gone, or going. */
    public Asked of(Predicate<UUID> living) {
      return new Asked(
          edits.stream().filter(it -> living.test(it.uid())).toList(), deletions, problems);
    }

    public Document appliedTo(Document written) {
      Document edited = written;
      for (ResourceEdit edit : edits) {
        if (edit.isOf(written) && !edit.isOverruledBy(written)) {
          edited = edit.appliedTo(edited);
        }
      }
      return edited;
    }
  }

  /** A request to delete, which counts only while its writer keeps touching it. */
  public record Held(Path file) implements AutoCloseable {
    public void touch() throws IOException {
      Files.setLastModifiedTime(file, FileTime.from(Instant.now()));
    }

    @Override
    public void close() throws IOException {
      Files.deleteIfExists(file);
    }
  }

  public RequestFolder(Path data) {
    this.folder = data.resolve(NAME);
  }

  public void add(ResourceEdit edit) throws IOException {
    // Counted, since a clock can be set back.
    long last =
        names().stream()
            .filter(it -> it.matches(EDIT + "\\d{12}-.*"))
            .mapToLong(it -> Long.parseLong(it.split("-", 3)[1]))
            .max()
            .orElse(0);
    write(String.format(Locale.ROOT, "%s%012d-", EDIT, last + 1), edit);
  }

  public Held hold(DeletionRequest request) throws IOException {
    Path file = write(DELETION, request);
    file.toFile().deleteOnExit();
    return new Held(file);
  }

  /** While the folder cannot be listed, what was asked stays in force. */
  public synchronized Asked read() {
    List<String> unread = new ArrayList<>();
    try {
      List<String> names = names();
      List<DeletionRequest> fresh = new ArrayList<>();
      edits.keySet().retainAll(Set.copyOf(names));
      for (String name : names) {
        try {
          read(name, fresh);
        } catch (NoSuchFileException e) {
          edits.remove(name);
        } catch (IOException | ReplicationException e) {
          unread.add(
              "The data folder's "
                  + NAME
                  + "/"
                  + name
                  + " cannot be read, so what a command asked there is not in force. Delete it, and run that command again.");
        }
      }
      deletions = fresh;
      problems = unread;
    } catch (IOException e) {
      problems =
          List.of(
              "The data folder's "
                  + NAME
                  + " cannot be listed: "
                  + e.getClass().getSimpleName()
                  + ".");
    }
    Map<List<Object>, ResourceEdit> latest = new LinkedHashMap<>();
    for (ResourceEdit edit : edits.values()) {
      latest.remove(List.of(edit.uid(), edit.field()));
      latest.put(List.of(edit.uid(), edit.field()), edit);
    }
    return new Asked(List.copyOf(latest.values()), deletions, problems);
  }

  /**
   * Deletes the edits that no longer stand, so that none comes back to life. The older go first.
   *
   * @param documents the users' own
   */
  public synchronized void tidy(Predicate<UUID> living, List<Document> documents) {
    Set<ResourceEdit> standing = new HashSet<>(read().of(living).edits());
    standing.removeIf(
        edit -> documents.stream().anyMatch(it -> edit.isOf(it) && edit.isOverruledBy(it)));
    edits
        .entrySet()
        .removeIf(
            it ->
                !standing.contains(it.getValue()) && folder.resolve(it.getKey()).toFile().delete());
  }

  private void read(String name, List<DeletionRequest> fresh) throws IOException {
    Path file = folder.resolve(name);
    if (name.startsWith(EDIT) && !edits.containsKey(name)) {
      edits.put(name, Json.read(Files.readAllBytes(file), ResourceEdit.class));
    } else if (name.startsWith(DELETION)
        && Files.getLastModifiedTime(file).toInstant().plus(DELETION_LIFE).isAfter(Instant.now())) {
      fresh.add(Json.read(Files.readAllBytes(file), DeletionRequest.class));
    }
  }

  private List<String> names() throws IOException {
    try (Stream<Path> listing = Files.list(folder)) {
      return listing.map(it -> it.getFileName().toString()).sorted().toList();
    } catch (NoSuchFileException e) {
      return List.of();
    }
  }

  /** A file of root's, as after sudo, has to be readable by the run. */
  private Path write(String prefix, Object request) throws IOException {
    String name = prefix + UUID.randomUUID();
    Path draft =
        PrivateFiles.write(folder.resolve("." + name), new String(Json.write(request), UTF_8));
    if (!Files.getOwner(draft).equals(Files.getOwner(folder))) {
      PrivateFiles.close(Files.setOwner(draft, Files.getOwner(folder)));
    }
    return Files.move(draft, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
  }
}
