package dev.broadsheet.distribution.source;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.resources.Api;
import dev.broadsheet.runtime.cluster.Cluster;
import dev.broadsheet.runtime.cluster.Watch;
import dev.broadsheet.runtime.folder.Document;
import dev.broadsheet.runtime.spec.Declared;
import dev.broadsheet.runtime.spec.SpecReader;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceList;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.MixedOperation;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * The objects of one kind. They are watched untyped, so that one which is invalid holds up no
 * other.
 */
public final class ClusterKind<S> {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private final Cluster cluster;
  private final String kind;
  private final Class<S> spec;
  private final MixedOperation<
          GenericKubernetesResource,
          GenericKubernetesResourceList,
          Resource<GenericKubernetesResource>>
      api;
  private final Watch<GenericKubernetesResource> watch;
  private Map<String, Declared<S>> byVersion = Map.of();

  ClusterKind(Cluster cluster, Class<? extends HasMetadata> type, Class<S> spec) {
    this.cluster = cluster;
    this.kind = HasMetadata.getKind(type);
    this.spec = spec;
    this.api =
        cluster
            .client()
            .genericKubernetesResources(ResourceDefinitionContext.fromResourceType(type));
    this.watch = cluster.watch(kind + "s", api, "");
  }

  public List<GenericKubernetesResource> objects() {
    return watch.all();
  }

  public Resource<GenericKubernetesResource> handle(GenericKubernetesResource object) {
    return api.inNamespace(object.getMetadata().getNamespace()).resource(object);
  }

  boolean isLoaded() {
    return watch.isLoaded();
  }

  /** The watched objects, and word of each known resource that is not among them. */
  List<Declared<S>> declared(List<Meta> known) {
    List<Declared<S>> all = new ArrayList<>(watched());
    for (Meta meta : known) {
      if (all.stream().noneMatch(it -> it.is(meta))) {
        Declared.Stage stage =
            meta.abandoned() || isGone(meta) ? Declared.Stage.ABANDONED : Declared.Stage.GUARDED;
        all.add(
            new Declared<>(
                meta.namespace(),
                meta.name(),
                null,
                null,
                new Declared.Stored(meta.uid(), meta.generation(), stage)));
      }
    }
    return all;
  }

  /** A watch may be behind, so only the server's own word counts. */
  private boolean isGone(Meta meta) {
    try {
      // A list fails where the CRD is missing, whereas a get would only find nothing.
      return cluster.serves(meta.namespace())
          && api
              .inNamespace(meta.namespace())
              .withField("metadata.name", meta.name())
              .list()
              .getItems()
              .stream()
              .noneMatch(it -> it.getMetadata().getUid().equals(meta.uid().toString()));
    } catch (KubernetesClientException e) {
      return false;
    }
  }

  private synchronized Collection<Declared<S>> watched() {
    Map<String, Declared<S>> now = new HashMap<>();
    for (GenericKubernetesResource object : watch.all()) {
      String version = object.getMetadata().getUid() + object.getMetadata().getResourceVersion();
      Declared<S> before = byVersion.get(version);
      now.put(version, before == null ? read(object) : before);
    }
    byVersion = now;
    return now.values();
  }

  private Declared<S> read(GenericKubernetesResource object) {
    ObjectMeta metadata = object.getMetadata();
    ObjectNode body = MAPPER.createObjectNode().put("apiVersion", Api.GROUP + "/" + Api.VERSION);
    body.set("spec", MAPPER.valueToTree(object.getAdditionalProperties().get("spec")));
    metadata.getAnnotations().forEach(body.putObject("metadata").putObject("annotations")::put);
    Declared.Stage stage;
    if (object.isMarkedForDeletion()) {
      stage =
          "true".equals(metadata.getAnnotations().get(Api.ABANDON))
              ? Declared.Stage.ABANDONED
              : Declared.Stage.DELETING;
    } else {
      stage = object.hasFinalizer(Api.FINALIZER) ? Declared.Stage.GUARDED : Declared.Stage.NEW;
    }
    return SpecReader.read(
            new Document(
                kind,
                metadata.getNamespace(),
                metadata.getName(),
                kind + " " + metadata.getName(),
                body,
                null,
                Map.of()),
            spec)
        .storedAs(
            new Declared.Stored(
                UUID.fromString(metadata.getUid()), metadata.getGeneration(), stage));
  }
}
