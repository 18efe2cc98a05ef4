package dev.broadsheet.engine.debezium;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A schema of Kafka Connect's, as its JSON converter names it, and how a value's text becomes one
 * of its values.
 *
 * @param name of the logical type; empty if it has none
 * @param attributes the version, doc and default, if it has them
 * @param items of an array
 * @param fields of a struct
 * @param value gives a boolean, a number, text, bytes, a list or a map. It throws an {@link
 *     ArithmeticException}, a {@link NumberFormatException} or a {@link DateTimeException} for a
 *     value that the type cannot hold
 */
public record ConnectType(
    String type,
    String name,
    Map<String, Object> attributes,
    Map<String, String> parameters,
    @Nullable ConnectType items,
    List<Field> fields,
    Function<String, Object> value) {

  /** One field of a struct. */
  public record Field(String name, ConnectType type, boolean optional) {}

  public static ConnectType of(String type, Function<String, Object> value) {
    return new ConnectType(type, "", Map.of(), Map.of(), null, List.of(), value);
  }

  public static ConnectType struct(
      String name, List<Field> fields, Function<String, Object> value) {
    return new ConnectType("struct", name, Map.of(), Map.of(), null, fields, value);
  }

  public static ConnectType array(ConnectType items, Function<String, Object> value) {
    return new ConnectType("array", "", Map.of(), Map.of(), items, List.of(), value);
  }

  /** As the first version of a logical type. */
  public ConnectType named(String logical) {
    return new ConnectType(type, logical, attributes, parameters, items, fields, value)
        .having("version", 1);
  }

  /** With one more attribute. */
  public ConnectType having(String attribute, Object setting) {
    Map<String, Object> all = new LinkedHashMap<>(attributes);
    all.put(attribute, setting);
    return new ConnectType(type, name, all, parameters, items, fields, value);
  }

  /** With one more parameter. */
  public ConnectType with(String parameter, Object setting) {
    Map<String, String> all = new LinkedHashMap<>(parameters);
    all.put(parameter, setting.toString());
    return new ConnectType(type, name, attributes, all, items, fields, value);
  }

  /** The same schema, for values in another form. */
  public ConnectType reading(Function<String, Object> other) {
    return new ConnectType(type, name, attributes, parameters, items, fields, other);
  }
}
