package dev.broadsheet.runtime.secret;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.resources.SecretRef;
import dev.broadsheet.runtime.Settings;
import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.cluster.Cluster;
import dev.broadsheet.runtime.folder.ResourceFolder;
import jakarta.inject.Provider;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Finds a resource's Secret, in the service that connects. Secrets never travel through Kafka.
 *
 * <p>A Secret is often removed along with its resource, which needs it until it has cleaned up. So
 * the last one stays in force while its resource is absent or being deleted. In a folder, one that
 * goes by itself stays for the deletion delay.
 */
public final class Secrets {
  /** Where the data folder has those that are missing and still in use. */
  public static final String COPIES = "missing-secrets";

  /** Until then the catalog may not know that the resource has gone too. */
  private static final Duration QUIET = Duration.ofSeconds(3);

  private final SecretStore store;
  private final Role role;
  private final Duration delay;
  private final SecretCopies copies;
  private final InstantSource clock;
  private final Map<UUID, Secret> lastSeen = new HashMap<>();
  private final Map<UUID, Instant> missingSince = new HashMap<>();
  private final Map<UUID, String> notices = new HashMap<>();
  private Set<UUID> absent = Set.of();

  public Secrets(Role role, Settings settings, Provider<Cluster> cluster) {
    this(
        settings
            .resources()
            .<SecretStore>map(folder -> new SecretStore.InFolder(new ResourceFolder(folder), role))
            .orElseGet(() -> new ClusterSecrets(cluster.get(), role)),
        role,
        settings.resources().isPresent() ? settings.deletionDelay() : Duration.ZERO,
        settings
            .data()
            .map(
                it ->
                    it.resolve(COPIES)
                        .resolve(
                            role.label() + settings.site().map(site -> "." + site).orElse(""))),
        Clock.systemUTC());
  }

  Secrets(
      SecretStore store,
      Role role,
      Duration delay,
      Optional<Path> copyFolder,
      InstantSource clock) {
    this.store = store;
    this.role = role;
    this.delay = delay;
    this.clock = clock;
    this.copies = new SecretCopies(copyFolder);
    copies
        .all()
        .forEach(
            (uid, copy) -> {
              lastSeen.put(uid, new Secret(copy.name(), role, copy.body()));
              missingSince.put(uid, copy.missingSince());
            });
  }

  /** Until then, every Secret would seem to be missing. */
  public boolean isLoaded() {
    return store.isLoaded();
  }

  /** Learns which resources are absent, and forgets the Secrets of those that are gone. */
  public synchronized void follow(CatalogView catalog) {
    absent = catalog.absences().keySet();
    lastSeen.keySet().removeIf(uid -> !catalog.has(uid));
    missingSince.keySet().retainAll(lastSeen.keySet());
    notices.keySet().retainAll(lastSeen.keySet());
    copies.all().keySet().stream().filter(uid -> !catalog.has(uid)).forEach(copies::drop);
  }

  public synchronized Secret of(Meta resource, SecretRef reference) {
    UUID uid = resource.uid();
    Secret found = store.find(resource.namespace(), reference);
    notices.remove(uid);
    if (found.broken() != null) {
      // What it names is as likely to go with the resource as it is itself.
      return resource.deleting() || absent.contains(uid)
          ? lastSeen.getOrDefault(uid, found)
          : found;
    } else if (found.body() != null) {
      lastSeen.put(uid, found);
      missingSince.remove(uid);
    } else if (lastSeen.containsKey(uid) && staysInForce(resource, lastSeen.get(uid), found)) {
      return lastSeen.get(uid);
    }
    copies.drop(uid);
    return found;
  }

  /** Says so if a resource runs on a Secret that is missing. */
  public synchronized List<String> notices(Meta resource) {
    return Stream.ofNullable(notices.get(resource.uid())).toList();
  }

  private boolean staysInForce(Meta resource, Secret last, Secret wanted) {
    UUID uid = resource.uid();
    if (!resource.deleting() && !last.name().equals(wanted.name())) {
      return false;
    }
    Instant now = clock.instant();
    Instant since = missingSince.computeIfAbsent(uid, unused -> now);
    if (!resource.deleting() && !absent.contains(uid)) {
      Instant end = since.plus(delay);
      if (!now.isBefore(end)) {
        return false;
      }
      if (now.isAfter(since.plus(QUIET))) {
        notices.put(
            uid,
            "The Secret "
                + last.name()
                + " is no longer in the folder. Its last values are used until "
                + end.truncatedTo(ChronoUnit.SECONDS)
                + ", and then the "
                + role.label()
                + " is disconnected. Put it back.");
      }
    }
    copies.keep(uid, new SecretCopies.Copy(last.name(), requireNonNull(last.body()), since));
    return true;
  }
}
