package dev.broadsheet.resources;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import org.jspecify.annotations.Nullable;

/** Where a subscription sends its changes as JSON, instead of writing them to tables. */
@JsonInclude(JsonInclude.Include.NON_NULL)
@ValidationRule(
    value = "has(self.topic) != has(self.service)",
    message = "give either topic or service")
@ValidationRule(
    value = "!has(self.format) || self.format != 'Debezium' || has(self.topic)",
    message = "format: Debezium needs a topic")
public record Messages(
    @JsonPropertyDescription(
            "A topic in Broadsheet's Kafka. The subscription then has no subscriber. With format: Debezium, what each table's topic starts with.")
        @Pattern(Messages.TOPIC)
        @Nullable String topic,
    @JsonPropertyDescription("A Service Broker service, reached through the subscriber.")
        @Size(min = 1, max = Messages.LONGEST_SERVICE)
        @Nullable String service,
    @JsonPropertyDescription(
            "With Debezium, events are as its connector writes them, with their schemas.")
        @Default("Broadsheet")
        Format format,
    @JsonPropertyDescription(
            "For format: Debezium, the name of the publisher's database in events and topics. By default the Publication's.")
        @Size(min = 1, max = 128)
        @Nullable String database,
    @JsonPropertyDescription(
            "For format: Debezium, its time.precision.mode. With IsoString, dates and times are text, which holds any year. By default Adaptive.")
        @Nullable TimePrecision timePrecision) {
  /** The forms that Debezium can give dates and times without losing a digit. */
  public enum TimePrecision {
    Adaptive,
    IsoString
  }

  /** The forms that a message can have. */
  public enum Format {
    Broadsheet,
    Debezium
  }

  static final String TOPIC = "^[A-Za-z0-9][A-Za-z0-9._-]{0,248}$";
  static final int LONGEST_SERVICE = 120;

  public Messages {
    format = requireNonNullElse(format, Format.Broadsheet);
    if (format == Format.Debezium ? topic == null : database != null || timePrecision != null) {
      throw new IllegalArgumentException(
          "format: Debezium needs a topic, and database and timePrecision go only with it");
    }
    if ((topic == null) == (service == null)) {
      throw new IllegalArgumentException("topic or service is required, but not both");
    }
    if (topic != null && !topic.matches(TOPIC)) {
      throw new IllegalArgumentException(
          "topic must start with a letter or digit, and have up to 249 of those, dots, underscores and hyphens");
    }
    if (service != null && (service.isBlank() || service.length() > LONGEST_SERVICE)) {
      throw new IllegalArgumentException(
          "service must have from 1 to " + LONGEST_SERVICE + " characters");
    }
  }

  /** With the defaults that Debezium's format has for a publication. */
  public Messages of(String publication) {
    return new Messages(
        topic,
        service,
        format,
        requireNonNullElse(database, publication),
        requireNonNullElse(timePrecision, TimePrecision.Adaptive));
  }
}
