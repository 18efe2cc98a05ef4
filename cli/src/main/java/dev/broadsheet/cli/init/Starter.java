package dev.broadsheet.cli.init;

import static java.util.stream.Collectors.joining;

import dev.broadsheet.cli.manifest.Names;
import dev.broadsheet.engine.publisher.Candidate;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;

/**
 * The files that init writes.
 *
 * @param secret the keys of the publisher's
 */
record Starter(String name, Map<String, String> secret, List<Candidate> tables) {
  private static final String SECRETS =
      """
      # This file has passwords. Keep it out of version control.
      apiVersion: v1
      kind: Secret
      metadata:
        name: "%1$s-publisher"
        labels: {broadsheet.dev/role: publisher}
      stringData:
      %2$s---
      apiVersion: v1
      kind: Secret
      metadata:
        name: "%1$s-subscriber"
        labels: {broadsheet.dev/role: subscriber}
      stringData:
        type: %3$s  # sqlserver or postgresql
        host: %4$s
        database: %4$s
        username: %4$s
        password: %4$s
      """;

  private static final String RESOURCES =
      """
      apiVersion: broadsheet.dev/v1alpha1
      kind: Publication
      metadata: {name: "%1$s"}
      spec:
        publisher: {secretName: "%1$s-publisher"}
        articles:
      %2$s---
      apiVersion: broadsheet.dev/v1alpha1
      kind: Subscription
      metadata: {name: "%1$s-copy"}
      spec:
        publication: "%1$s"
        subscriber: {secretName: "%1$s-subscriber"}
      """;

  /** By their names. */
  Map<String, String> files() {
    String keys =
        secret.entrySet().stream()
            .map(it -> "  " + it.getKey() + ": " + quoted(it.getValue()) + "\n")
            .collect(joining());
    return new TreeMap<>(
        Map.of(
            name + "-secrets.yaml", SECRETS.formatted(name, keys, secret.get("type"), Names.BLANK),
            name + ".yaml",
                RESOURCES.formatted(
                    name, tables.stream().map(Starter::article).collect(joining()))));
  }

  private static String article(Candidate table) {
    String entry =
        "- {schema: "
            + quoted(table.name().schema())
            + ", name: "
            + quoted(table.name().name())
            + "}";
    return "    "
        + (table.publishable()
            ? entry
            : "# " + entry + "  # has no key, which some capture methods need")
        + "\n";
  }

  private static String quoted(String text) {
    DumperOptions options = new DumperOptions();
    options.setDefaultScalarStyle(DumperOptions.ScalarStyle.DOUBLE_QUOTED);
    options.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
    options.setSplitLines(false);
    return new Yaml(options).dump(text).strip();
  }
}
