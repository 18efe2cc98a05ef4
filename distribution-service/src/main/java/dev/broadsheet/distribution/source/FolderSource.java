package dev.broadsheet.distribution.source;

import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.folder.RequestFolder;
import dev.broadsheet.runtime.folder.ResourceFolder;
import dev.broadsheet.runtime.spec.Declarations;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A folder's resources with what commands have asked of them, checked again only after a change.
 */
final class FolderSource implements ResourceSource {
  private final ResourceFolder folder;
  private final Optional<RequestFolder> requests;
  private final Supplier<CatalogView> followed;
  private List<Object> inputs = List.of();
  private Declarations declared = Declarations.of(ResourceFolder.Contents.NONE);

  FolderSource(
      ResourceFolder folder, Optional<RequestFolder> requests, Supplier<CatalogView> followed) {
    this.folder = folder;
    this.requests = requests;
    this.followed = followed;
  }

  @Override
  public boolean isLoaded() {
    return true;
  }

  @Override
  public Declarations declarations() {
    return among(followed.get());
  }

  /** Only the controller's catalog is sure to have every resource that a request can name. */
  @Override
  public Declarations confirmed(CatalogView catalog) {
    requests.ifPresent(it -> it.tidy(catalog::isLiving, folder.contents().documents()));
    return among(catalog);
  }

  private synchronized Declarations among(CatalogView catalog) {
    ResourceFolder.Contents contents = folder.contents();
    RequestFolder.Asked asked =
        requests.map(RequestFolder::read).orElse(RequestFolder.Asked.NOTHING).of(catalog::isLiving);
    if (!inputs.equals(List.of(contents, asked))) {
      inputs = List.of(contents, asked);
      declared = Declarations.of(contents, asked);
    }
    return declared;
  }
}
