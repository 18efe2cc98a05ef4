package dev.broadsheet.apply.sink.message;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.broadsheet.engine.debezium.ConnectType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes a key or a value as Kafka Connect's JSON converter does, with its schema. */
final class ConnectJson {
  private static final JsonFactory JSON = new JsonFactory();

  private final ConnectType type;
  private final String schema;

  /** Takes a struct. */
  ConnectJson(ConnectType type) {
    this.type = type;
    this.schema = schema(type, false).toString();
  }

  static ConnectType struct(String name, List<ConnectType.Field> fields) {
    return ConnectType.struct(name, fields, text -> Map.of());
  }

  static ConnectType struct(String name, int version, List<ConnectType.Field> fields) {
    return struct(name, fields).having("version", version);
  }

  byte[] write(Map<String, @Nullable Object> payload) {
    return write(payload, true);
  }

  /** As a header has it. */
  byte[] withoutSchema(Map<String, @Nullable Object> payload) {
    return write(payload, false);
  }

  private byte[] write(Map<String, @Nullable Object> payload, boolean withSchema) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(2 * schema.length());
    try (JsonGenerator out = JSON.createGenerator(bytes)) {
      if (withSchema) {
        out.writeStartObject();
        out.writeFieldName("schema");
        out.writeRawValue(schema);
        out.writeFieldName("payload");
      }
      write(type, payload, out);
      if (withSchema) {
        out.writeEndObject();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static void write(ConnectType type, @Nullable Object value, JsonGenerator out)
      throws IOException {
    if (value instanceof Map<?, ?> struct) {
      out.writeStartObject();
      for (ConnectType.Field field : type.fields()) {
        out.writeFieldName(field.name());
        write(field.type(), struct.get(field.name()), out);
      }
      out.writeEndObject();
    } else if (value instanceof List<?> array) {
      out.writeStartArray();
      for (Object item : array) {
        write(requireNonNull(type.items()), item, out);
      }
      out.writeEndArray();
    } else {
      // Without a codec, this takes null, text, numbers, booleans and bytes.
      out.writeObject(value);
    }
  }

  /** The order of its fields matters too, since a key's bytes decide its partition. */
  private static ObjectNode schema(ConnectType type, boolean optional) {
    ObjectNode schema = JsonNodeFactory.instance.objectNode().put("type", type.type());
    if (type.items() != null) {
      schema.set("items", schema(type.items(), true));
    } else if (type.type().equals("struct")) {
      ArrayNode fields = schema.putArray("fields");
      type.fields()
          .forEach(it -> fields.add(schema(it.type(), it.optional()).put("field", it.name())));
    }
    schema.put("optional", optional);
    if (!type.name().isEmpty()) {
      schema.put("name", type.name());
    }
    type.attributes()
        .forEach(
            (name, value) ->
                schema.set(
                    name,
                    value instanceof Integer number
                        ? IntNode.valueOf(number)
                        : TextNode.valueOf(value.toString())));
    if (!type.parameters().isEmpty()) {
      type.parameters().forEach(schema.putObject("parameters")::put);
    }
    return schema;
  }
}
