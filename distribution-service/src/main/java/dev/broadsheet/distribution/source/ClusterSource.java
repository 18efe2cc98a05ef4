package dev.broadsheet.distribution.source;

import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.resources.Publication;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.resources.Subscription;
import dev.broadsheet.resources.SubscriptionSpec;
import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.cluster.Cluster;
import dev.broadsheet.runtime.spec.Declarations;
import java.util.List;

/** A cluster's resources. */
public final class ClusterSource implements ResourceSource {
  private final Cluster cluster;
  private final ClusterKind<PublicationSpec> publications;
  private final ClusterKind<SubscriptionSpec> subscriptions;

  ClusterSource(Cluster cluster) {
    this.cluster = cluster;
    this.publications = new ClusterKind<>(cluster, Publication.class, PublicationSpec.class);
    this.subscriptions = new ClusterKind<>(cluster, Subscription.class, SubscriptionSpec.class);
  }

  public Cluster cluster() {
    return cluster;
  }

  public List<ClusterKind<?>> kinds() {
    return List.of(publications, subscriptions);
  }

  @Override
  public boolean isLoaded() {
    return publications.isLoaded() && subscriptions.isLoaded();
  }

  @Override
  public Declarations declarations() {
    return confirmed(CatalogView.EMPTY);
  }

  @Override
  public Declarations confirmed(CatalogView catalog) {
    return new Declarations(
        publications.declared(
            catalog.publications().values().stream()
                .filter(it -> !it.servesWriteBack())
                .map(PublicationEntry::meta)
                .toList()),
        subscriptions.declared(
            catalog.subscriptions().values().stream().map(SubscriptionEntry::meta).toList()),
        isLoaded()
            ? List.of()
            : List.of(
                "The resources have not been read from Kubernetes yet. If this lasts, see the distribution service's log."));
  }
}
