package dev.broadsheet.distribution.source;

import dev.broadsheet.runtime.folder.ResourceFolder;
import dev.broadsheet.runtime.spec.Declarations;

/** A folder's resources, checked again only when it has changed. */
final class FolderSource implements ResourceSource {
  private final ResourceFolder folder;
  private ResourceFolder.Contents contents = ResourceFolder.Contents.NONE;
  private Declarations declared = Declarations.of(contents);

  FolderSource(ResourceFolder folder) {
    this.folder = folder;
  }

  @Override
  public boolean isLoaded() {
    return true;
  }

  @Override
  public synchronized Declarations declarations() {
    ResourceFolder.Contents now = folder.contents();
    if (!now.equals(contents)) {
      contents = now;
      declared = Declarations.of(now);
    }
    return declared;
  }
}
