package dev.broadsheet.runtime.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The resources in a folder, following edits. A file that breaks keeps its last good content. */
public final class ResourceFolder {
  private static final long FRESH_NANOS = TimeUnit.MILLISECONDS.toNanos(200);
  private static final long SAVING_MILLIS = 3000;
  private static final int LARGEST_FILE = 2 << 20;

  private static final Pattern NAME = Pattern.compile("(?i)[^.].*\\.ya?ml");

  private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);

  private final Path folder;
  private final Map<String, Parsed> files = new TreeMap<>();
  private Contents contents = Contents.NONE;
  private long readAt = System.nanoTime() - FRESH_NANOS;

  /**
   * What the folder holds.
   *
   * @param problems a line for each file that cannot be read; while there is one, a resource that
   *     is not among the documents may only seem to be gone
   */
  public record Contents(Path folder, List<Document> documents, List<String> problems) {
    public static final Contents NONE = new Contents(Path.of(""), List.of(), List.of());

    public Optional<Document> find(String kind, String namespace, String name) {
      return documents.stream()
          .filter(
              it ->
                  it.kind().equals(kind)
                      && it.namespace().equals(namespace)
                      && it.name().equals(name))
          .findFirst();
    }
  }

  /** A file, with the documents of its last good content. */
  private record Parsed(
      ByteBuffer content, ByteBuffer good, List<Document> documents, @Nullable String problem) {
    static final Parsed NEW = new Parsed(NOTHING, NOTHING, List.of(), null);

    Parsed broken(ByteBuffer now, String why) {
      return new Parsed(now, good, documents, why);
    }
  }

  public ResourceFolder(Path folder) {
    this.folder = folder;
  }

  /** The contents as they were at most a moment ago: the same object while nothing changes. */
  public synchronized Contents contents() {
    return System.nanoTime() - readAt < FRESH_NANOS ? contents : read();
  }

  synchronized Contents read() {
    List<String> problems = new ArrayList<>();
    Map<String, Parsed> before = new TreeMap<>(files);
    try (Stream<Path> listing = Files.list(folder)) {
      List<String> all = listing.map(path -> path.getFileName().toString()).sorted().toList();
      List<String> names = all.stream().filter(name -> NAME.matcher(name).matches()).toList();
      files.keySet().retainAll(names);
      names.forEach(name -> files.put(name, read(name, files.getOrDefault(name, Parsed.NEW))));
    } catch (IOException | UncheckedIOException e) {
      problems.add("The folder " + folder + " cannot be listed: " + e + ".");
    }
    readAt = System.nanoTime();
    if (files.equals(before) && problems.isEmpty() && contents.problems().isEmpty()) {
      return contents;
    }
    Map<List<String>, Document> documents = new LinkedHashMap<>();
    for (Parsed file : files.values()) {
      Optional.ofNullable(file.problem()).ifPresent(problems::add);
      for (Document next : file.documents()) {
        documents.merge(
            List.of(next.kind(), next.namespace(), next.name()),
            next,
            (first, second) -> first.repeatedAt(second.location()));
      }
    }
    contents = new Contents(folder, List.copyOf(documents.values()), problems);
    return contents;
  }

  private Parsed read(String name, Parsed before) {
    byte[] bytes;
    try (InputStream in = Files.newInputStream(folder.resolve(name))) {
      bytes = in.readNBytes(LARGEST_FILE + 1);
    } catch (IOException e) {
      return before.broken(NOTHING, name + ": cannot be read: " + e + ".");
    }
    if (bytes.length > LARGEST_FILE) {
      return before.broken(NOTHING, name + ": larger than the limit of 2 MiB. Split it.");
    }
    ByteBuffer content = ByteBuffer.wrap(bytes);
    if (bytes.length > 0 && before.content().equals(content)) {
      return before;
    }
    try {
      List<Document> documents = YamlFile.parse(name, bytes);
      boolean start = Arrays.mismatch(bytes, before.good().array()) == bytes.length;
      if (start && isFresh(name)) {
        // Even a valid one may lack a filter that is about to be written.
        return before;
      }
      return documents.size() < before.documents().size()
              && isCutShort(bytes, start, documents, before)
          ? before.broken(
              content,
              name
                  + ":"
                  + new String(bytes, UTF_8).lines().count()
                  + ": the file ends early, as one being saved does, and lacks some of its resources. If that is meant, put it back and remove them in an edit of their own, or delete the file.")
          : new Parsed(content, content, documents, null);
    } catch (YamlFile.Unreadable e) {
      return before.broken(content, String.valueOf(e.getMessage()));
    }
  }

  private boolean isFresh(String name) {
    return Math.abs(System.currentTimeMillis() - folder.resolve(name).toFile().lastModified())
        < SAVING_MILLIS;
  }

  /**
   * Whether a file that has lost documents ends somewhere else than where a person would remove its
   * last ones.
   *
   * @param start whether it is the start of what it was, with no edit
   */
  private static boolean isCutShort(
      byte[] now, boolean start, List<Document> documents, Parsed before) {
    String text = new String(now, UTF_8);
    if (documents.isEmpty()) {
      return start || text.isBlank();
    }
    if (start) {
      String lost = new String(before.good().array(), UTF_8).substring(text.length());
      return !lost.stripLeading().startsWith("---") && !text.stripTrailing().endsWith("---");
    }
    Document last = documents.get(documents.size() - 1);
    Document was = before.documents().get(documents.size() - 1);
    return last.kind().equals(was.kind())
        && last.name().equals(was.name())
        && (!last.lines().keySet().containsAll(was.lines().keySet())
            || (!text.endsWith("\n") && before.good().get(before.good().limit() - 1) == '\n'));
  }
}
