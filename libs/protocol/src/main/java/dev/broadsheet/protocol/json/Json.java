package dev.broadsheet.protocol.json;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.broadsheet.model.fault.FormatFaults;
import dev.broadsheet.model.fault.ReplicationException;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of everything that is not a frame: {@code {"format": 1, "value": ...}}. Unknown
 * fields are ignored, so a field can be added without a new format.
 */
public final class Json {
  private static final int FORMAT = 1;
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .addModule(new JavaTimeModule())
          .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .build();

  private Json() {}

  public static byte[] write(Object value) {
    try {
      return MAPPER.writeValueAsBytes(
          MAPPER.createObjectNode().put("format", FORMAT).putPOJO("value", value));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static <T> T read(byte @Nullable [] stored, Class<T> type) {
    try {
      JsonNode tree = MAPPER.readTree(stored == null ? new byte[0] : stored);
      int format = tree.path("format").asInt();
      if (format > FORMAT) {
        throw FormatFaults.newer("A stored " + type.getSimpleName(), format);
      }
      if (format != FORMAT || !tree.hasNonNull("value")) {
        throw new IllegalArgumentException("no format, or no value");
      }
      return MAPPER.treeToValue(tree.get("value"), type);
    } catch (IOException | IllegalArgumentException e) {
      ReplicationException damaged =
          FormatFaults.damaged("it is not the JSON of a " + type.getSimpleName());
      damaged.addSuppressed(e);
      throw damaged;
    }
  }
}
