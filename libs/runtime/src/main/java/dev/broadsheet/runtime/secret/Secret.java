package dev.broadsheet.runtime.secret;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.broadsheet.engine.Engine;
import dev.broadsheet.engine.Engines;
import dev.broadsheet.engine.connection.Endpoint;
import dev.broadsheet.engine.connection.LockListener;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.resources.Api;
import dev.broadsheet.resources.SecretRef;
import dev.broadsheet.runtime.folder.Document;
import dev.broadsheet.runtime.folder.ResourceFolder;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A Secret as it is now, or the lack of one. Equal as long as nothing in it has changed.
 *
 * @param body null if there is no such Secret
 * @param repeated whether two documents have its name
 * @param source its document in a folder, if it is invalid. That of a valid one may move unnoticed
 * @param broken why a key that it takes from elsewhere cannot be had
 */
public record Secret(
    String name,
    Role role,
    @Nullable JsonNode body,
    boolean repeated,
    @Nullable Document source,
    @Nullable Fault broken) {

  /** Stands for a value that the user has yet to give, in a Secret that a command has written. */
  public static final String BLANK = "CHANGE-ME";

  private static final List<String> KEYS =
      List.of("type", "host", "port", "database", "username", "password", "tls", "ca.crt");

  /** What a whole Secret lends. Another program's may mean anything by a type. */
  private static final List<String> BORROWED =
      List.of("host", "port", "database", "username", "password", "ca.crt");

  private static final List<String> ALL_KEYS =
      Stream.concat(
              KEYS.stream(), Engines.all().stream().flatMap(engine -> engine.options().stream()))
          .distinct()
          .toList();
  private static final List<String> FIELDS =
      List.of("apiVersion", "kind", "metadata", "type", "immutable", "data", "stringData");
  private static final Pattern HOST =
      Pattern.compile("[\\w.-]+|\\[?[0-9A-Fa-f]*(:[0-9A-Fa-f.]*){2,}]?");

  public Secret(String name, Role role, @Nullable JsonNode body) {
    this(name, role, body, false, null, null);
  }

  /** Looks a Secret up in a cluster. Takes what finds the body of one in its namespace. */
  public static Secret inCluster(
      String namespace,
      SecretRef reference,
      Role role,
      Function<String, Optional<JsonNode>> secrets) {
    return new Secret(
            reference.secretName(), role, secrets.apply(reference.secretName()).orElse(null))
        .filledIn(new SecretReferences.Surroundings(namespace, null, secrets));
  }

  /** Looks a Secret up among a folder's resources. */
  public static Secret in(
      ResourceFolder.Contents folder, String namespace, SecretRef reference, Role role) {
    Function<String, Optional<Document>> find =
        name -> folder.find(Document.SECRET, namespace, name);
    Optional<Document> document = find.apply(reference.secretName());
    Secret secret =
        new Secret(
                reference.secretName(),
                role,
                document.map(Document::body).orElse(null),
                document.map(Document::twin).isPresent(),
                document.orElse(null),
                null)
            .filledIn(
                new SecretReferences.Surroundings(
                    namespace, folder.folder(), find.andThen(it -> it.map(Document::body))));
    try {
      secret.engine();
      return new Secret(secret.name, role, secret.body);
    } catch (ReplicationException e) {
      return secret;
    }
  }

  /** It keeps only its keys, so that a new annotation restarts no stream. */
  private Secret filledIn(SecretReferences.Surroundings surroundings) {
    try {
      return body == null
          ? this
          : withValues(new SecretReferences(role, surroundings).follow(values(), BORROWED));
    } catch (SecretReferences.Broken e) {
      return new Secret(
          name,
          role,
          body,
          repeated,
          source,
          invalid(e.key, String.valueOf(e.getMessage()), e.remedy).fault());
    } catch (ReplicationException e) {
      return this;
    }
  }

  private Secret withValues(Map<String, String> values) {
    ObjectNode copy = JsonNodeFactory.instance.objectNode();
    values.forEach(copy.putObject("stringData")::put);
    return new Secret(name, role, copy, false, source, null);
  }

  /** The database that the Secret leads to. Errors name keys, and never their values. */
  public Endpoint endpoint() {
    Map<String, String> values = values();
    for (String key : List.of("host", "database", "username")) {
      if (BLANK.equals(values.get(key))) {
        throw invalid(key, "still has " + BLANK + " for its " + key + ".", "Fill it in.");
      }
    }
    String host = required(values, "host").strip();
    if (!HOST.matcher(host).matches()) {
      throw invalid(
          "host",
          "has a host that is not one name or address.",
          "Give a port or an instance's name under its own key.");
    }
    String port = values.getOrDefault("port", "").strip();
    if (!port.isEmpty() && !(port.matches("[1-9][0-9]{0,4}") && Integer.parseInt(port) < 65_536)) {
      throw invalid("port", "has a port that is not a number from 1 to 65535.", "Correct it.");
    }
    String tls = values.getOrDefault("tls", "verify").strip().toUpperCase(Locale.ROOT);
    if (Arrays.stream(Endpoint.Tls.values()).noneMatch(mode -> mode.name().equals(tls))) {
      throw invalid("tls", "has an unknown value for tls.", "Use verify, unverified or none.");
    }
    Map<String, String> options = new HashMap<>(values);
    options.keySet().removeAll(KEYS);
    return new Endpoint(
        required(values, "type").strip(),
        host,
        port.isEmpty() ? null : Integer.valueOf(port),
        required(values, "database"),
        // Some ways to log in need no name, which the engine that offers them knows.
        options.containsKey("authentication")
            ? values.getOrDefault("username", "")
            : required(values, "username"),
        values.getOrDefault("password", ""),
        Endpoint.Tls.valueOf(tls),
        values.get("ca.crt"),
        Map.copyOf(options));
  }

  /** The same server and login, for another of its databases and either role. */
  public Secret forDatabase(String database) {
    Map<String, String> values = values();
    values.put("database", database);
    return withValues(values);
  }

  public Database database(LockListener locks) {
    return new Database(this, locks);
  }

  /** The engine that the Secret's {@code type} names. */
  public Engine engine() {
    Endpoint endpoint = endpoint();
    List<Engine> engines = Engines.all();
    Engine named =
        engines.stream()
            .filter(engine -> engine.type().equals(endpoint.type()))
            .findFirst()
            .orElseThrow(
                () ->
                    invalid(
                        "type",
                        "has a type that is not supported.",
                        "Use "
                            + engines.stream().map(Engine::type).sorted().collect(joining(" or "))
                            + "."));
    for (String key : endpoint.options().keySet()) {
      if (!named.options().contains(key)) {
        throw invalid(
            key,
            "has the key " + key + ", which " + named.type() + " does not take.",
            "Remove it.");
      }
    }
    return named;
  }

  private Map<String, String> values() {
    if (body == null) {
      throw Reason.SecretNotFound.fault(
              "There is no Secret " + name + " in this resource's namespace.",
              "Create it, or correct secretName. On Kubernetes it needs the label "
                  + Api.ROLE_LABEL
                  + ": "
                  + role.label()
                  + ".")
          .exception();
    }
    if (broken != null) {
      throw broken.exception();
    }
    if (repeated) {
      throw invalid("", "is defined twice.", "Remove one.");
    }
    body.fieldNames().forEachRemaining(field -> known(FIELDS, field, "field"));
    String use = role.label();
    if (!role.mayUse(body)) {
      throw invalid(
          "metadata",
          "may not be used for a " + use + ".",
          "Set its label " + Api.ROLE_LABEL + " to " + use + " or both.");
    }
    Map<String, String> values = new HashMap<>();
    for (String section : List.of("data", "stringData")) {
      for (Map.Entry<String, JsonNode> field : body.path(section).properties()) {
        String key = field.getKey();
        if (!key.equals(SecretReferences.SECRET)) {
          known(ALL_KEYS, SecretReferences.targetOf(key), "key");
        }
        if (field.getValue().isContainerNode()) {
          throw invalid(key, "has a list or a map for " + key + ".", "Put the value in quotes.");
        }
        String text = field.getValue().asText("");
        values.put(key, section.equals("data") ? decode(key, text) : text);
      }
    }
    return values;
  }

  private String decode(String key, String base64) {
    try {
      return decode(base64);
    } catch (IllegalArgumentException e) {
      throw invalid(
          key, "has data." + key + " that is not base64.", "Put plain text under stringData.");
    }
  }

  static String decode(String base64) {
    return new String(Base64.getDecoder().decode(base64.replaceAll("\\s", "")), UTF_8);
  }

  /** An unknown key is not shown: a stray comma can turn part of a password into one. */
  private void known(List<String> allowed, String key, String what) {
    if (!allowed.contains(key)) {
      throw invalid(
          key,
          "has an unknown " + what + ".",
          "Use only " + String.join(", ", allowed) + ", and quote values that hold punctuation.");
    }
  }

  private String required(Map<String, String> values, String key) {
    String value = values.getOrDefault(key, "");
    if (value.isBlank()) {
      throw invalid(key, "has no " + key + ".", "Add it under stringData.");
    }
    return value;
  }

  private ReplicationException invalid(String key, String cause, String remedy) {
    Document file = source;
    String where =
        file == null
            ? ""
            : Stream.of("stringData.", "data.", "")
                    .map(section -> file.lines().get(section + key))
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElse(file.location())
                + ": ";
    return Reason.InvalidSecret.fault(where + "The Secret " + name + " " + cause, remedy)
        .exception();
  }

  @Override
  public String toString() {
    return "Secret " + name;
  }
}
