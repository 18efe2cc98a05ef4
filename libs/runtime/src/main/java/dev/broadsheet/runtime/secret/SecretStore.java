package dev.broadsheet.runtime.secret;

import dev.broadsheet.resources.SecretRef;
import dev.broadsheet.runtime.folder.ResourceFolder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Where the Secrets of one role are kept: a folder, or a cluster. */
interface SecretStore {
  boolean isLoaded();

  Secret find(String namespace, SecretRef reference);

  /**
   * A folder's. Each is looked up again once the folder has changed, or a file that it names may
   * have.
   */
  final class InFolder implements SecretStore {
    private static final long FRESH_NANOS = TimeUnit.SECONDS.toNanos(2);

    private final ResourceFolder folder;
    private final Role role;
    private final Map<List<String>, Secret> found = new HashMap<>();
    private ResourceFolder.@Nullable Contents searched;
    private long searchedAt;

    InFolder(ResourceFolder folder, Role role) {
      this.folder = folder;
      this.role = role;
    }

    @Override
    public boolean isLoaded() {
      return true;
    }

    @Override
    public synchronized Secret find(String namespace, SecretRef reference) {
      ResourceFolder.Contents now = folder.contents();
      if (!now.equals(searched) || System.nanoTime() - searchedAt > FRESH_NANOS) {
        searchedAt = System.nanoTime();
        found.clear();
      }
      searched = now;
      return found.computeIfAbsent(
          List.of(namespace, reference.secretName()),
          unused -> Secret.in(now, namespace, reference, role));
    }
  }
}
