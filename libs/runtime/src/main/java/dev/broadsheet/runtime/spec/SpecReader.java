package dev.broadsheet.runtime.spec;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.resources.Api;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.runtime.folder.Document;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Checks a document as strictly as an API server would, and says what is wrong and where. */
public final class SpecReader {
  private static final ObjectMapper MAPPER =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS);
  private static final String API_VERSION = Api.GROUP + "/" + Api.VERSION;

  /** The name becomes part of topic names. */
  private static final Pattern NAME = Pattern.compile("[a-z0-9]([-a-z0-9.]{0,61}[a-z0-9])?");

  private static final List<String> TOP =
      List.of("apiVersion", "kind", "metadata", "spec", "status");
  private static final List<String> METADATA =
      List.of(
          "name",
          "namespace",
          "labels",
          "annotations",
          "uid",
          "generation",
          "resourceVersion",
          "creationTimestamp");

  private static final String ANNOTATIONS = "metadata.annotations";

  private final Document document;

  private SpecReader(Document document) {
    this.document = document;
  }

  public static <S> Declared<S> read(Document document, Class<S> type) {
    try {
      SpecReader reader = new SpecReader(document);
      S spec = reader.spec(type);
      return new Declared<>(
          document.namespace(),
          document.name(),
          spec,
          null,
          null,
          reader.requests(spec),
          document.body().at("/metadata/annotations").path(Requests.REQUESTED_BY).asText());
    } catch (ReplicationException e) {
      return new Declared<>(document.namespace(), document.name(), null, e.fault());
    }
  }

  /**
   * Why a document's name or namespace may not be what was meant, in which case it could be a
   * running resource's.
   */
  static Optional<String> doubt(Document document) {
    try {
      new SpecReader(document).checkIdentity();
      return Optional.empty();
    } catch (ReplicationException e) {
      return Optional.of(e.fault().cause() + " No resource is deleted until that is fixed.");
    }
  }

  private <S> S spec(Class<S> type) {
    JsonNode body = document.body();
    checkEnvelope(body);
    checkFields(body.path("spec"), MAPPER.constructType(type), "spec");
    try {
      return MAPPER.treeToValue(body.path("spec"), type);
    } catch (JsonProcessingException e) {
      String path = "spec" + (e instanceof JsonMappingException mapping ? path(mapping) : "");
      if (e.getCause() instanceof IllegalArgumentException rule) {
        throw invalid(
            path + "." + String.valueOf(rule.getMessage()).split("[ :]", 2)[0],
            path + "." + rule.getMessage() + ".",
            "Correct it.");
      }
      Class<?> wanted =
          e instanceof MismatchedInputException mismatch ? mismatch.getTargetType() : null;
      throw invalid(
          path, path + " has the wrong kind of value.", "It must be " + describe(wanted) + ".");
    }
  }

  private void checkEnvelope(JsonNode body) {
    if (document.twin() != null) {
      throw invalid(
          "",
          "the " + document.kind() + " is defined again at " + document.twin() + ".",
          "Remove or rename one.");
    }
    if (!body.path("apiVersion").asText().equals(API_VERSION)) {
      throw invalid("apiVersion", "the apiVersion is not known.", "Set it to " + API_VERSION + ".");
    }
    checkIdentity();
    if (!body.path("spec").isObject()) {
      throw invalid(
          "spec", "there is no spec.", "Add one; docs/reference/resources.md has examples.");
    }
  }

  private void checkIdentity() {
    JsonNode body = document.body();
    if (!NAME.matcher(document.name()).matches()) {
      throw invalid(
          "metadata.name",
          "the name is not allowed.",
          "Use up to 63 lower-case letters, digits, dots and hyphens.");
    }
    body.fieldNames().forEachRemaining(field -> known(field, TOP, ""));
    body.path("metadata")
        .fieldNames()
        .forEachRemaining(field -> known(field, METADATA, "metadata."));
  }

  private Requests requests(Object spec) {
    List<String> known =
        !(spec instanceof PublicationSpec publication)
            ? Requests.NAMES
            : publication.type().hasVersions()
                ? List.of(Requests.RETRY, Requests.SYNC)
                : List.of(Requests.RETRY, Requests.SYNC, Requests.SKIP);
    Map<String, String> values = new HashMap<>();
    for (Map.Entry<String, JsonNode> annotation :
        document.body().path("metadata").path("annotations").properties()) {
      String name = annotation.getKey();
      if (name.startsWith(Api.GROUP + "/")
          && !List.of(Api.ABANDON, Requests.REQUESTED_BY).contains(name)
          && !known.contains(name)) {
        throw invalid(
            ANNOTATIONS + "." + name,
            "the annotation " + name + " is not supported.",
            "Remove it; a " + document.kind() + " takes " + String.join(", ", known) + ".");
      }
      if (name.equals(Requests.SKIP) && !annotation.getValue().isTextual()) {
        throw invalid(
            ANNOTATIONS + "." + name,
            "the annotation " + name + " is not text.",
            "Put it in quotes.");
      }
      values.put(name, annotation.getValue().isNull() ? "" : annotation.getValue().asText());
    }
    try {
      return spec instanceof PublicationSpec ? Requests.ofPublication(values) : Requests.of(values);
    } catch (IllegalArgumentException e) {
      throw invalid(ANNOTATIONS, "the annotation " + e.getMessage() + ".", "Correct it.");
    }
  }

  /** Done first, so that a misspelt field is named as that and not as a missing one. */
  private void checkFields(JsonNode node, JavaType type, String path) {
    if (type.isCollectionLikeType() && node.isArray()) {
      for (int i = 0; i < node.size(); i++) {
        checkFields(node.get(i), type.getContentType(), path + "[" + i + "]");
      }
    } else if (type.isRecordType()) {
      RecordComponent[] components = type.getRawClass().getRecordComponents();
      node.fieldNames()
          .forEachRemaining(field -> known(field, fields(type.getRawClass()), path + "."));
      for (RecordComponent component : components) {
        checkFields(
            node.path(component.getName()),
            MAPPER.constructType(component.getGenericType()),
            path + "." + component.getName());
      }
    }
  }

  private void known(String field, List<String> fields, String prefix) {
    if (!fields.contains(field)) {
      throw Reason.UnknownField.fault(
              document.locate(prefix + field) + ": there is no field " + prefix + field + ".",
              "Remove or correct it; the fields there are " + String.join(", ", fields) + ".")
          .exception();
    }
  }

  private static List<String> fields(Class<?> record) {
    return Arrays.stream(record.getRecordComponents()).map(RecordComponent::getName).toList();
  }

  private static String path(JsonMappingException e) {
    return e.getPath().stream()
        .map(
            step ->
                step.getFieldName() == null
                    ? "[" + step.getIndex() + "]"
                    : "." + step.getFieldName())
        .collect(joining());
  }

  private static String describe(@Nullable Class<?> type) {
    if (type == null || type == String.class) {
      return "plain text";
    } else if (type.isEnum()) {
      return "one of " + Arrays.toString(type.getEnumConstants());
    } else if (type.isRecord()) {
      return "a map with the fields " + String.join(", ", fields(type));
    } else if (type == boolean.class || type == Boolean.class) {
      return "true or false";
    }
    return type == Integer.class || type == Long.class ? "a whole number" : "a list";
  }

  private ReplicationException invalid(String path, String cause, String remedy) {
    return Reason.InvalidSpec.fault(document.locate(path) + ": " + cause, remedy).exception();
  }
}
