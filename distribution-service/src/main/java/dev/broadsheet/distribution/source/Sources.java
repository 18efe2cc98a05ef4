package dev.broadsheet.distribution.source;

import dev.broadsheet.runtime.Settings;
import dev.broadsheet.runtime.catalog.Catalog;
import dev.broadsheet.runtime.cluster.Cluster;
import dev.broadsheet.runtime.folder.RequestFolder;
import dev.broadsheet.runtime.folder.ResourceFolder;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;

/** Chooses the folder that the settings name, or else the cluster. */
@Singleton
final class Sources {
  @Produces
  @Singleton
  ResourceSource source(Settings settings, Provider<Cluster> cluster, Catalog catalog) {
    return settings
        .resources()
        .<ResourceSource>map(
            folder ->
                new FolderSource(
                    new ResourceFolder(folder),
                    settings.data().map(RequestFolder::new),
                    catalog::view))
        .orElseGet(() -> new ClusterSource(cluster.get()));
  }
}
