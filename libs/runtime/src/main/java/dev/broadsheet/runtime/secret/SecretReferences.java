package dev.broadsheet.runtime.secret;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.resources.Api;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.reader.UnicodeReader;

/**
 * Fills in the keys of a Secret that name a variable, a file or another Secret.
 *
 * <p>Whoever writes a Secret need not be allowed to read the one that it names. So a password goes
 * only to an address that its owner has allowed, and never into another key, which an error could
 * show.
 */
final class SecretReferences {
  /** Alone, it takes all the keys that are lacking. */
  static final String SECRET = "secretRef";

  private static final String VARIABLE = "env";
  private static final String FILE = "file";
  private static final List<String> SOURCES = List.of(SECRET, VARIABLE, FILE);
  private static final String PASSWORD = "password";
  private static final int LARGEST_FILE = 1 << 20;

  /** What other programs call a key, besides its own name. */
  private static final Map<String, List<String>> ALIASES =
      Map.of(
          "database",
          List.of("dbname", "db_name"),
          "username",
          List.of("user"),
          "host",
          List.of("hostname"));

  private final Role role;
  private final Surroundings surroundings;
  private final Map<String, String> values = new HashMap<>();
  private @Nullable Lender lenderOfPassword;

  /**
   * Where a Secret is.
   *
   * @param folder null on Kubernetes, where a service's variables and files are not for its users
   * @param secrets finds the body of another in its namespace
   */
  record Surroundings(
      String namespace, @Nullable Path folder, Function<String, Optional<JsonNode>> secrets) {}

  /** Another Secret. */
  private record Lender(String name, Map<String, String> values, String addresses) {
    /** The one of its keys that is called as one of ours is, but for a prefix. */
    Optional<String> keyFor(String ours) {
      List<String> fitting = values.keySet().stream().filter(it -> fits(it, ours)).toList();
      return values.containsKey(ours)
          ? Optional.of(ours)
          : fitting.stream().findFirst().filter(any -> fitting.size() == 1);
    }
  }

  /** A reference that cannot be followed. The cause completes a sentence about its Secret. */
  static final class Broken extends Exception {
    private static final long serialVersionUID = 1L;

    final String key;
    final String remedy;

    Broken(String key, String cause, String remedy) {
      super(cause, null, false, false);
      this.key = key;
      this.remedy = remedy;
    }
  }

  SecretReferences(Role role, Surroundings surroundings) {
    this.role = role;
    this.surroundings = surroundings;
  }

  /** The key that is to be filled in, or its own name if it has a value itself. */
  static String targetOf(String key) {
    int dot = key.lastIndexOf('.');
    return dot > 0 && SOURCES.contains(key.substring(dot + 1)) ? key.substring(0, dot) : key;
  }

  /** Takes a Secret's keys as they are written, and those that it can have. */
  Map<String, String> follow(Map<String, String> written, List<String> keys) throws Broken {
    for (Map.Entry<String, String> entry : new TreeMap<>(written).entrySet()) {
      String key = entry.getKey();
      String target = targetOf(key);
      if (!key.equals(SECRET) && values.put(target, value(key, target, entry.getValue())) != null) {
        throw new Broken(key, "gives its " + target + " twice.", "Remove one.");
      }
    }
    String whole = written.get(SECRET);
    if (whole != null) {
      Lender lender = lender(SECRET, whole.strip());
      for (String key : keys) {
        Optional<String> theirs = lender.keyFor(key).filter(any -> !values.containsKey(key));
        if (theirs.isPresent()) {
          values.put(key, borrow(lender, theirs.get(), key));
        }
      }
    }
    if (lenderOfPassword != null) {
      requireAllowed(lenderOfPassword);
    }
    return values;
  }

  private String value(String key, String target, String given) throws Broken {
    if (key.equals(target)) {
      return given;
    }
    if (key.endsWith(SECRET)) {
      return fromSecret(key, target, given.strip().split("/", 2));
    }
    Path folder = surroundings.folder();
    if (folder == null) {
      throw new Broken(
          key,
          "has " + key + ", which works only in a folder.",
          "Use " + target + "." + SECRET + ".");
    }
    if (key.endsWith(FILE)) {
      return fromFile(key, folder, given.strip());
    }
    String value = System.getenv(given.strip());
    if (value == null) {
      throw new Broken(
          key,
          "takes its " + target + " from a variable that is not set.",
          "Set the one that " + key + " names, and start again.");
    }
    return value;
  }

  /** An editor or a shell ends a file with a line break, which is no part of the value. */
  private static String fromFile(String key, Path folder, String name) throws Broken {
    try (InputStream in = Files.newInputStream(folder.resolve(name))) {
      byte[] bytes = in.readNBytes(LARGEST_FILE + 1);
      if (bytes.length > LARGEST_FILE) {
        throw new Broken(key, "names a file of more than 1 MiB in " + key + ".", "Correct it.");
      }
      StringWriter text = new StringWriter();
      new UnicodeReader(new ByteArrayInputStream(bytes)).transferTo(text);
      return text.toString().replaceFirst("[\\r\\n]+\\z", "");
    } catch (IOException | InvalidPathException e) {
      throw new Broken(
          key,
          "names a file in " + key + " that cannot be read (" + e.getClass().getSimpleName() + ").",
          "Give a text file that this user may read, by its path from the folder of resources.");
    }
  }

  private String fromSecret(String key, String target, String[] nameAndKey) throws Broken {
    Lender lender = lender(key, nameAndKey[0]);
    String theirs =
        (nameAndKey.length == 2
                ? Optional.of(nameAndKey[1]).filter(lender.values()::containsKey)
                : lender.keyFor(target))
            .orElseThrow(
                () ->
                    new Broken(
                        key,
                        "takes its "
                            + target
                            + " from "
                            + lender.name()
                            + ", which has no such key.",
                        "Give " + key + " as NAME/KEY."));
    if (!target.equals(PASSWORD) && !fits(theirs, target)) {
      throw new Broken(
          key,
          "takes its " + target + " from a key that may hold a password.",
          "Name a key that ends in " + target + ", or give the value itself.");
    }
    return borrow(lender, theirs, target);
  }

  private String borrow(Lender lender, String theirs, String ours) {
    lenderOfPassword = ours.equals(PASSWORD) ? lender : lenderOfPassword;
    String value = requireNonNull(lender.values().get(theirs));
    return ours.equals("host") ? qualified(value) : value;
  }

  private Lender lender(String key, String name) throws Broken {
    JsonNode body =
        surroundings
            .secrets()
            .apply(name)
            .filter(role::mayUse)
            .orElseThrow(
                () ->
                    new Broken(
                        key,
                        "names a Secret in "
                            + key
                            + " that its namespace lacks, or that may not be used for a "
                            + role.label()
                            + ".",
                        "Have that Secret's owner give it the label "
                            + Api.ROLE_LABEL
                            + ": "
                            + role.label()
                            + "."));
    Map<String, String> all = new HashMap<>();
    try {
      body.path("data")
          .properties()
          .forEach(it -> all.put(it.getKey(), Secret.decode(it.getValue().asText())));
    } catch (IllegalArgumentException e) {
      throw new Broken(
          key, "names " + name + ", whose data is not base64.", "Put plain text under stringData.");
    }
    body.path("stringData")
        .properties()
        .forEach(it -> all.put(it.getKey(), it.getValue().asText()));
    return new Lender(name, all, body.at("/metadata/annotations").path(Api.ADDRESSES).asText());
  }

  private void requireAllowed(Lender lender) throws Broken {
    String wanted = address(values.get("host"), values.get("instance"), values.get("port"));
    Function<String, @Nullable String> own =
        key -> lender.keyFor(key).map(lender.values()::get).orElse(null);
    String host = own.apply("host");
    Stream<String> allowed =
        lender.addresses().isBlank()
            ? Stream.ofNullable(host)
                .map(it -> address(qualified(it), own.apply("instance"), own.apply("port")))
            : Stream.of(lender.addresses().split(",", -1)).map(String::strip);
    // These logins send the password to the directory that the user's name leads to.
    if (values.getOrDefault("authentication", "").strip().matches("(?i)entra.*|kerberos")
        && !Objects.equals(values.get("username"), own.apply("username"))) {
      throw new Broken(
          "authentication",
          "would send the password of "
              + lender.name()
              + " to a directory that its owner has not allowed.",
          "Take the username from it too.");
    }
    if (!wanted.isEmpty() && allowed.noneMatch(wanted::equalsIgnoreCase)) {
      throw new Broken(
          "host",
          "would send the password of "
              + lender.name()
              + " to an address that its owner has not allowed.",
          (lender.addresses().isBlank()
                  ? "Take the host and the port from it too, or have"
                  : "Have")
              + " its owner list "
              + wanted
              + " in its annotation "
              + Api.ADDRESSES
              + ".");
    }
  }

  /** A service's short name means the Secret's namespace, and the pod may be in another. */
  private String qualified(String host) {
    return surroundings.folder() == null && host.strip().matches("[\\w-]+")
        ? host.strip() + "." + surroundings.namespace() + ".svc"
        : host;
  }

  private static String address(
      @Nullable String host, @Nullable String instance, @Nullable String port) {
    return part("", host) + part("\\", instance) + part(":", port);
  }

  private static String part(String before, @Nullable String value) {
    return value == null || value.isBlank() ? "" : before + value.strip();
  }

  private static boolean fits(String theirs, String ours) {
    return Stream.concat(Stream.of(ours), ALIASES.getOrDefault(ours, List.of()).stream())
        .anyMatch(it -> theirs.matches("(?i)(.*[-_.])?" + Pattern.quote(it)));
  }
}
