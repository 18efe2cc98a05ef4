package dev.broadsheet.runtime;

import dev.broadsheet.model.fault.RemedyCommands;
import io.quarkus.runtime.configuration.MemorySize;
import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** A service's settings. Kafka's own are under {@code kafka.}, as Quarkus has them. */
@ConfigMapping(prefix = "broadsheet")
public interface Settings {
  /** The folder of YAML resources. Without one, they are read from Kubernetes. */
  Optional<Path> resources();

  /** The data folder of {@code run} or {@code pull}, which only its owner can open. */
  Optional<Path> data();

  /** Lets a caller of the HTTP API see keys and values. Without one, nobody does. */
  Optional<String> apiToken();

  /** How the user's shell finds the command line, for the commands in remedies. */
  @WithDefault("broadsheet")
  String launcher();

  /** The port that those commands have to be given. */
  OptionalInt commandPort();

  /** The Kubernetes namespaces to serve, or {@code *}. The service's own if absent. */
  Optional<List<String>> namespaces();

  /** Names this process in histories, Events and the Lease. */
  @WithDefault("${HOSTNAME:localhost}")
  String host();

  /** Starts the name of every topic, group and transactional id of one installation. */
  String topicPrefix();

  /** Makes an apply service serve the pull subscriptions of a site, and no others. */
  Optional<String> site();

  /** For new topics. The broker's default if absent. */
  Optional<Short> replicationFactor();

  /** A name that this instance keeps over restarts, so that it gets its work back at once. */
  Optional<String> instance();

  /** What all streams together may hold in rows, beyond about a frame each. */
  @WithDefault("96M")
  MemorySize memoryBudget();

  /** How long commands are kept after every subscription has applied them. */
  @WithDefault("1h")
  Duration minimumRetention();

  /** How long commands are kept for a subscription that has not applied them. It then expires. */
  @WithDefault("72h")
  Duration maximumRetention();

  /**
   * How long a resource or a Secret that has gone from the folder is kept, in case that was a slip.
   */
  @WithDefault("1h")
  Duration deletionDelay();

  /** Whether to exit when standard input closes, as it does when the launching process dies. */
  @WithDefault("false")
  boolean exitWithParent();

  /** For tests: the folder that arms crash points. */
  Optional<Path> crashPoints();

  default RemedyCommands commands() {
    return RemedyCommands.of(
        launcher(),
        commandPort().isPresent() ? " --port " + commandPort().getAsInt() : "",
        resources().map(Path::toString).orElse(null));
  }
}
