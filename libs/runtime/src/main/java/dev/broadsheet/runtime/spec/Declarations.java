package dev.broadsheet.runtime.spec;

import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.resources.SubscriptionSpec;
import dev.broadsheet.runtime.catalog.Kind;
import dev.broadsheet.runtime.folder.DeletionRequest;
import dev.broadsheet.runtime.folder.Document;
import dev.broadsheet.runtime.folder.ResourceFolder;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * All that users have declared.
 *
 * @param problems files that cannot be read; while there is one, nothing is deleted
 */
public record Declarations(
    List<Declared<PublicationSpec>> publications,
    List<Declared<SubscriptionSpec>> subscriptions,
    List<String> problems) {

  public static Declarations of(ResourceFolder.Contents folder) {
    return new Declarations(
        read(folder, Kind.Publication, PublicationSpec.class),
        read(folder, Kind.Subscription, SubscriptionSpec.class),
        Stream.concat(
                folder.problems().stream(),
                folder.documents().stream()
                    .filter(it -> !it.kind().equals(Document.SECRET))
                    .flatMap(it -> SpecReader.doubt(it).stream()))
            .toList());
  }

  public List<? extends Declared<?>> of(Kind kind) {
    return kind == Kind.Publication ? publications : subscriptions;
  }

  /**
   * The first that is a resource counts. So a document outranks a request to delete it, and
   * abandoning outranks deleting.
   */
  private static <S> List<Declared<S>> read(
      ResourceFolder.Contents folder, Kind kind, Class<S> type) {
    return Stream.concat(
            folder.documents().stream()
                .filter(document -> document.kind().equals(kind.name()))
                .map(document -> SpecReader.read(document, type)),
            folder.deletions().stream()
                .filter(request -> request.kind() == kind)
                .sorted(Comparator.comparing(DeletionRequest::abandon).reversed())
                .map(request -> Declared.<S>deletion(request.uid(), request.abandon())))
        .toList();
  }
}
