package dev.broadsheet.apply.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.engine.subscriber.Recipient;
import dev.broadsheet.protocol.json.Json;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The records that apply keeps in the subscriber beside its bookmark. They commit and roll back
 * with the rows.
 */
public final class StateRecords {
  private final Recipient recipient;
  private final Map<String, String> stored = new HashMap<>();
  private final Map<String, Object> committed = new HashMap<>();
  private final Map<String, Object> pending = new LinkedHashMap<>();
  private final Set<String> removed = new HashSet<>();
  private long version;

  public StateRecords(Recipient recipient) {
    this.recipient = recipient;
    reload();
  }

  /** Reads the records again, with what the subscription's other sessions have committed. */
  public void reload() {
    committed.clear();
    stored.clear();
    stored.putAll(recipient.records());

    version++;
  }

  public <T> Optional<T> get(String name, Class<T> type) {
    if (!removed.isEmpty() && removed.contains(name)) {
      return Optional.empty();
    }
    String text = stored.remove(name);
    if (text != null) {
      committed.put(name, Json.read(text.getBytes(UTF_8), type));
    }
    return Optional.ofNullable(pending.getOrDefault(name, committed.get(name))).map(type::cast);
  }

  /** Those whose names start in one way. */
  public <T> List<T> all(String prefix, Class<T> type) {
    return Stream.of(stored, committed, pending)
        .flatMap(it -> it.keySet().stream())
        .filter(name -> name.startsWith(prefix))
        .distinct()
        .toList()
        .stream()
        .flatMap(name -> get(name, type).stream())
        .toList();
  }

  public void put(String name, Object value) {
    if (!get(name, value.getClass()).equals(Optional.of(value))) {
      pending.put(name, value);
      removed.remove(name);
      version++;
    }
  }

  /** The same for one that no decision goes by, and that therefore leaves the version as it is. */
  public void putAside(String name, Object value) {
    pending.put(name, value);
  }

  public void remove(String name) {
    if (Stream.of(stored, committed, pending).anyMatch(it -> it.containsKey(name))
        && removed.add(name)) {
      pending.remove(name);
      version++;
    }
  }

  /** Changes whenever a record does. */
  public long version() {
    return version;
  }

  /** A value that is worked out again once a record has changed. */
  public <T> Supplier<T> cached(Supplier<T> compute) {
    return new Supplier<>() {
      private @Nullable T value;
      private long at;

      @Override
      public T get() {
        if (value == null || at != version) {
          at = version;
          value = compute.get();
        }
        return value;
      }
    };
  }

  /** Writes the changes into the open transaction. */
  public void flush() {
    removed.forEach(recipient::erase);
    pending.forEach((name, value) -> recipient.record(name, new String(Json.write(value), UTF_8)));
  }

  /** Called once that has committed. */
  public void committed() {
    stored.keySet().removeAll(removed);
    stored.keySet().removeAll(pending.keySet());
    committed.keySet().removeAll(removed);
    removed.clear();
    committed.putAll(pending);
    pending.clear();
  }

  public void revert() {
    version += pending.size() + removed.size();
    removed.clear();
    pending.clear();
  }

  /**
   * The name of a record that each session has for itself: the stream, which is 0, and each sync
   * worker.
   */
  public static String ofSession(String name, int session) {
    return session == 0 ? name : name + "/" + session;
  }
}
