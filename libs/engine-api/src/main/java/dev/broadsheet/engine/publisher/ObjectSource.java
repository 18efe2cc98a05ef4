package dev.broadsheet.engine.publisher;

import dev.broadsheet.engine.connection.Installed;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.object.SchemaObject;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Reads the definitions of a publication's objects. It is connected only while it does. */
public interface ObjectSource extends Installed {
  /**
   * Those that there are now, in any order.
   *
   * @param notices takes a line for each whose definition cannot be had, and which therefore has no
   *     statements
   */
  List<SchemaObject> read(Consumer<String> notices);

  /**
   * Reads them one by one, and throws as soon as they are more than every subscription may hold in
   * memory.
   */
  static List<SchemaObject> collect(Stream<SchemaObject> objects) {
    List<SchemaObject> all = new ArrayList<>();
    long[] characters = {0};
    objects.forEach(
        object -> {
          all.add(object);
          characters[0] += object.script().create().stream().mapToLong(String::length).sum();
          if (all.size() > 10_000 || characters[0] > 8_000_000) {
            throw Reason.TooManyObjects.fault(
                    "The views, routines, constraints and triggers are more than 10,000, or have more than 8 million characters.",
                    "Divide them among publications.")
                .exception();
          }
        });
    return all;
  }

  /** It has created nothing. */
  @Override
  default void remove() {}

  @Override
  default void close() {}
}
