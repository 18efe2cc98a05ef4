package dev.broadsheet.runtime.secret;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.protocol.json.Json;
import dev.broadsheet.runtime.PrivateFiles;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jboss.logging.Logger;

/**
 * Keeps the Secrets that are in use although they have gone from the folder, so that a restart does
 * not lose them. One that is in the folder is never copied.
 */
final class SecretCopies {
  private static final Logger LOG = Logger.getLogger(SecretCopies.class);

  private final Optional<Path> folder;
  private final Map<UUID, Copy> copies = new HashMap<>();

  /** A resource's Secret, and since when it has been missing. */
  @RegisterForReflection
  record Copy(String name, JsonNode body, Instant missingSince) {
    @Override
    public String toString() {
      return "Secret " + name;
    }
  }

  /** Without a folder, copies last only as long as this process. */
  SecretCopies(Optional<Path> folder) {
    this.folder = folder;
    for (File file : folder.map(it -> it.toFile().listFiles()).orElse(new File[0])) {
      try {
        copies.put(
            UUID.fromString(file.getName()),
            Json.read(Files.readAllBytes(file.toPath()), Copy.class));
      } catch (IOException | IllegalArgumentException | ReplicationException e) {
        // Its message could quote a password.
        LOG.warnf("Passed over %s, which cannot be read.", file);
      }
    }
  }

  /** By the UID of their resource. */
  Map<UUID, Copy> all() {
    return Map.copyOf(copies);
  }

  void keep(UUID resource, Copy copy) {
    if (!copy.equals(copies.put(resource, copy)) && folder.isPresent()) {
      try {
        PrivateFiles.write(
            PrivateFiles.folder(folder.get()).resolve(resource.toString()),
            new String(Json.write(copy), UTF_8));
      } catch (IOException e) {
        LOG.warnf("The missing Secret %s will not outlast a restart: %s", copy.name(), e);
      }
    }
  }

  void drop(UUID resource) {
    if (copies.remove(resource) != null && folder.isPresent()) {
      try {
        Files.deleteIfExists(folder.get().resolve(resource.toString()));
      } catch (IOException e) {
        LOG.warnf("A Secret's copy is no longer needed, and could not be deleted: %s", e);
      }
    }
  }
}
