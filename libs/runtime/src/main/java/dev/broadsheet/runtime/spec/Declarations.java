package dev.broadsheet.runtime.spec;

import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.resources.SubscriptionSpec;
import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.folder.DeletionRequest;
import dev.broadsheet.runtime.folder.Document;
import dev.broadsheet.runtime.folder.RequestFolder;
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
    return of(folder, RequestFolder.Asked.NOTHING);
  }

  /** The same, with what the command line has asked. */
  public static Declarations of(ResourceFolder.Contents folder, RequestFolder.Asked asked) {
    return new Declarations(
        read(folder, asked, Kind.Publication, PublicationSpec.class),
        read(folder, asked, Kind.Subscription, SubscriptionSpec.class),
        Stream.concat(
                Stream.concat(folder.problems().stream(), asked.problems().stream()),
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
      ResourceFolder.Contents folder, RequestFolder.Asked asked, Kind kind, Class<S> type) {
    return Stream.concat(
            folder.documents().stream()
                .filter(document -> document.kind().equals(kind.name()))
                .map(document -> SpecReader.read(asked.appliedTo(document), type)),
            asked.deletions().stream()
                .filter(request -> request.kind() == kind)
                .sorted(Comparator.comparing(DeletionRequest::abandon).reversed())
                .map(
                    request ->
                        Declared.<S>deletion(request.uid(), request.abandon())
                            .askedBy(request.by())))
        .toList();
  }

  /**
   * The same, with each edit refused that would turn a subscription from a living publication to
   * one that does not exist. That is likely a misspelling, and its commands would no longer be
   * held.
   */
  public Declarations checkedAgainst(CatalogView catalog) {
    return new Declarations(
        publications, subscriptions.stream().map(it -> checked(it, catalog)).toList(), problems);
  }

  private static Declared<SubscriptionSpec> checked(
      Declared<SubscriptionSpec> declared, CatalogView catalog) {
    SubscriptionSpec spec = declared.spec();
    if (spec == null
        || catalog.publications().values().stream()
            .anyMatch(it -> it.meta().answersTo(declared.namespace(), spec.publication()))
        || catalog.subscriptions().values().stream()
            .filter(
                it -> declared.is(it.meta()) && !it.spec().publication().equals(spec.publication()))
            .flatMap(it -> catalog.publicationOf(it).stream())
            .allMatch(it -> it.meta().deleting())) {
      return declared;
    }
    Fault fault =
        Reason.PublicationNotFound.fault(
            "spec.publication is now "
                + spec.publication()
                + ", and no Publication of that name runs in this namespace.",
            "Correct it, or create that one.");
    return new Declared<>(
        declared.namespace(),
        declared.name(),
        null,
        fault,
        declared.stored(),
        declared.requests(),
        declared.requestedBy());
  }
}
