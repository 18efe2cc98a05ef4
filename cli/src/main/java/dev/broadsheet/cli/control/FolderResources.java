package dev.broadsheet.cli.control;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.cli.manifest.ManifestText;
import dev.broadsheet.cli.manifest.Names;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.cli.status.ApiClient;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.resources.SecretRef;
import dev.broadsheet.runtime.folder.DeletionRequest;
import dev.broadsheet.runtime.folder.Document;
import dev.broadsheet.runtime.folder.RequestFolder;
import dev.broadsheet.runtime.folder.ResourceEdit;
import dev.broadsheet.runtime.folder.ResourceFolder;
import dev.broadsheet.runtime.secret.Role;
import dev.broadsheet.runtime.secret.Secret;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads through the API, and asks through the data folder. It rewrites no file of the user's. */
public final class FolderResources implements Resources {
  private final ApiClient api;
  private final List<RequestFolder.Held> deletions = new ArrayList<>();

  public FolderResources(ApiClient api) {
    this.api = api;
  }

  @Override
  public List<ResourceView> all(Kind kind) {
    try {
      for (RequestFolder.Held request : deletions) {
        request.touch();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return api.resources(kind);
  }

  @Override
  public List<ResourceView> all(Kind kind, String namespace, String name) {
    return all(kind).stream()
        .filter(it -> it.namespace().equals(namespace) && it.ownName().equals(name))
        .toList();
  }

  /** The only one that has the name, or else the default. */
  @Override
  public String namespaceOf(Kind kind, String name) {
    List<String> having =
        all(kind).stream()
            .filter(it -> it.ownName().equals(name))
            .map(ResourceView::namespace)
            .distinct()
            .toList();
    return having.size() == 1 ? having.get(0) : "default";
  }

  @Override
  public Optional<String> annotation(Kind kind, ResourceView resource, String key) {
    UUID uid = accepted(resource);
    return Optional.ofNullable(
        ResourceEdit.valueIn(
            requests().read().of(uid::equals).appliedTo(written(kind, resource)), key));
  }

  @Override
  public void annotate(Kind kind, ResourceView resource, String key, @Nullable String value) {
    edit(kind, resource, key, value, Resources.requestedBy(Requests.verb(key), value));
  }

  @Override
  public void pause(Kind kind, ResourceView resource, boolean paused) {
    edit(
        kind,
        resource,
        ResourceEdit.PAUSED,
        Boolean.toString(paused),
        Resources.requestedBy(ResourceEdit.PAUSED, resource.generation() + 1));
  }

  private void edit(
      Kind kind, ResourceView resource, String field, @Nullable String value, String by) {
    try {
      requests()
          .add(
              new ResourceEdit(
                  kind,
                  accepted(resource),
                  resource.namespace(),
                  resource.ownName(),
                  field,
                  value,
                  ResourceEdit.valueIn(written(kind, resource), field),
                  by));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A name may stand for a living resource, and for earlier ones whose deletion has not ended. */
  @Override
  public List<UUID> delete(Kind kind, ResourceView resource, boolean abandon) {
    Optional<Document> document =
        new ResourceFolder(folder())
            .contents()
            .find(kind.name(), resource.namespace(), resource.ownName());
    List<UUID> targets =
        all(kind, resource.namespace(), resource.ownName()).stream()
            .filter(it -> document.isEmpty() || it.isBeingDeleted())
            .flatMap(it -> it.uid().stream())
            .toList();
    if (targets.isEmpty() && document.isPresent()) {
      throw new UserError(
          "the "
              + kind
              + " "
              + resource.name()
              + " is still in the folder, at "
              + document.get().location()
              + ". Remove it there, and run this again.");
    }
    try {
      for (UUID uid : targets) {
        deletions.add(
            requests()
                .hold(
                    new DeletionRequest(kind, uid, abandon, Resources.requestedBy("delete", uid))));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return targets;
  }

  private static UUID accepted(ResourceView resource) {
    return resource.accepted().uid().orElseThrow();
  }

  private Document written(Kind kind, ResourceView resource) {
    ResourceFolder.Contents contents = new ResourceFolder(folder()).contents();
    return contents
        .find(kind.name(), resource.namespace(), resource.ownName())
        .orElseThrow(
            () ->
                new UserError(
                    "the "
                        + kind
                        + " "
                        + resource.name()
                        + " is not in "
                        + place()
                        + ". "
                        + (contents.problems().isEmpty()
                            ? "Put it back first."
                            : "Fix this first: " + String.join(" ", contents.problems()))));
  }

  private RequestFolder requests() {
    return new RequestFolder(api.dataFolder());
  }

  @Override
  public void declare(Kind kind, String namespace, String name, JsonNode spec) {
    String file =
        (namespace.equals("default") ? "" : Names.label(namespace, "namespace") + ".")
            + name
            + "."
            + kind.label()
            + ".yaml";
    Path path = folder().resolve(file);
    ResourceFolder.Contents contents = new ResourceFolder(folder()).contents();
    Optional<Document> same = contents.find(kind.name(), namespace, name);
    List<Document> inFile =
        contents.documents().stream().filter(it -> it.location().startsWith(file + ":")).toList();
    if (!inFile.equals(same.stream().toList()) || (inFile.isEmpty() && Files.exists(path))) {
      throw new UserError(
          "the "
              + kind
              + " "
              + name
              + " has to be alone in "
              + path
              + ", and in no other file. Move what is in the way.");
    }
    try {
      Path hidden =
          Files.writeString(
              path.resolveSibling("." + file),
              ManifestText.of(List.of(Resources.manifest(kind, namespace, name, spec))));
      Files.move(hidden, path, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Secret secret(String namespace, SecretRef reference, Role role) {
    return Secret.in(new ResourceFolder(folder()).contents(), namespace, reference, role);
  }

  @Override
  public ApiClient api() {
    return api;
  }

  @Override
  public String place() {
    return "the folder " + folder();
  }

  private Path folder() {
    return api.resourceFolder();
  }

  @Override
  public void close() {
    try {
      for (RequestFolder.Held request : deletions) {
        request.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
