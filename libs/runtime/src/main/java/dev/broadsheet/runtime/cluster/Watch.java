package dev.broadsheet.runtime.cluster;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/** A copy of some objects that follows the API server. While that is away, it stays as it was. */
public final class Watch<T extends HasMetadata> {
  private static final Logger LOG = Logger.getLogger(Watch.class);

  private static final long TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(30);

  private final List<SharedIndexInformer<T>> informers;
  private final long started = System.nanoTime();

  @SuppressWarnings("FutureReturnValueIgnored")
  Watch(String kind, List<SharedIndexInformer<T>> informers) {
    this.informers = informers;
    for (SharedIndexInformer<T> informer : informers) {
      informer.exceptionHandler(
          (wasStarted, error) -> {
            LOG.warnf(
                "Cannot watch %s: %s. Check the CRDs and this service's RoleBinding.",
                kind, error.getMessage());
            return true;
          });
      informer.start();
    }
  }

  /**
   * Whether every namespace has been listed once. One that cannot be holds up the rest only
   * briefly.
   */
  public boolean isLoaded() {
    long listed = informers.stream().filter(SharedIndexInformer::hasSynced).count();
    return listed == informers.size()
        || (listed > 0 && System.nanoTime() - started > TIMEOUT_NANOS);
  }

  public List<T> all() {
    return informers.stream().flatMap(it -> it.getStore().list().stream()).toList();
  }

  public Optional<T> find(String namespace, String name) {
    return informers.stream()
        .flatMap(
            it ->
                Stream.ofNullable(it.getStore().getByKey(Cache.namespaceKeyFunc(namespace, name))))
        .findFirst();
  }
}
