package dev.broadsheet.cli.local;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** A Kafka client's settings as the services take them from the environment. */
public final class KafkaVariables {
  private static final String PREFIX = "KAFKA_";

  private KafkaVariables() {}

  /** Turns {@code sasl.mechanism} into {@code KAFKA_SASL_MECHANISM}. */
  public static Map<String, String> of(Map<String, String> settings) {
    Map<String, String> variables = new HashMap<>();
    settings.forEach(
        (key, value) ->
            variables.put(PREFIX + key.replace('.', '_').toUpperCase(Locale.ROOT), value));
    return variables;
  }

  /** The settings that some variables stand for. */
  static Map<String, String> settings(Map<String, String> environment) {
    Map<String, String> settings = new HashMap<>();
    environment.forEach(
        (name, value) -> {
          if (name.startsWith(PREFIX)) {
            settings.put(
                name.substring(PREFIX.length()).replace('_', '.').toLowerCase(Locale.ROOT), value);
          }
        });
    return settings;
  }
}
