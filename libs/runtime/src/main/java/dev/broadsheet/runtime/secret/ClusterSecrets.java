package dev.broadsheet.runtime.secret;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.broadsheet.resources.Api;
import dev.broadsheet.resources.SecretRef;
import dev.broadsheet.runtime.cluster.Cluster;
import dev.broadsheet.runtime.cluster.Watch;

/** The Secrets that are labelled for one role. No other ever enters the process. */
final class ClusterSecrets implements SecretStore {
  private final Role role;
  private final Watch<io.fabric8.kubernetes.api.model.Secret> secrets;

  ClusterSecrets(Cluster cluster, Role role) {
    this.role = role;
    this.secrets =
        cluster.watch(
            "Secrets",
            cluster.client().secrets(),
            Api.ROLE_LABEL + " in (" + role.label() + ",both)");
  }

  @Override
  public boolean isLoaded() {
    return secrets.isLoaded();
  }

  @Override
  public Secret find(String namespace, SecretRef reference) {
    return Secret.inCluster(
        namespace,
        reference,
        role,
        name -> secrets.find(namespace, name).map(ClusterSecrets::body));
  }

  private static JsonNode body(io.fabric8.kubernetes.api.model.Secret secret) {
    ObjectNode kept = JsonNodeFactory.instance.objectNode();
    secret.getData().forEach(kept.putObject("data")::put);
    kept.withObject("/metadata/annotations")
        .put(Api.ADDRESSES, secret.getMetadata().getAnnotations().getOrDefault(Api.ADDRESSES, ""));
    return kept;
  }
}
