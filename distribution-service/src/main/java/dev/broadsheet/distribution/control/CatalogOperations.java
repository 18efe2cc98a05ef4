package dev.broadsheet.distribution.control;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.broadsheet.model.change.CommandName;
import dev.broadsheet.model.fault.RemedyCommands;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.catalog.Absence;
import dev.broadsheet.protocol.catalog.CatalogEntry;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.progress.OperationRecord;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.folder.ResourceEdit;
import dev.broadsheet.runtime.spec.Declarations;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says what a change of the catalog has done to each resource, and who asked for that. */
record CatalogOperations(Declarations declared, RemedyCommands commands, Instant now) {
  private static final ObjectMapper MAPPER = new ObjectMapper();
  private static final int LONGEST_NAME = 100;

  /** Takes the label by which a requester would name it, or null. */
  private record Step(OperationRecord.Type type, String message, @Nullable String label) {}

  List<OperationRecord> between(CatalogView before, CatalogView after) {
    List<OperationRecord> all = new ArrayList<>();
    for (Kind kind : Kind.values()) {
      for (CatalogEntry entry : after.entries(kind).values()) {
        UUID uid = entry.meta().uid();
        CatalogEntry old = before.entries(kind).get(uid);
        List<Step> steps = new ArrayList<>();
        if (old == null && !before.has(uid)) {
          steps.add(new Step(OperationRecord.Type.Created, "It has been accepted.", null));
        } else if (old != null && !old.equals(entry)) {
          steps.addAll(edits(old, entry));
          steps.addAll(requests(kind, old.requests(), entry.requests()));
        }
        Absence absence = after.absences().get(uid);
        if (!Objects.equals(absence, before.absences().get(uid)) && !entry.meta().deleting()) {
          steps.add(
              new Step(
                  OperationRecord.Type.Absence,
                  absence == null
                      ? "It is back in the folder, and is kept."
                      : absence.notice(kind, entry.meta()),
                  null));
        }
        steps.forEach(it -> all.add(operation(kind, entry, it, all.size())));
      }
      before.entries(kind).values().stream()
          .filter(it -> !after.has(it.meta().uid()))
          .forEach(
              it ->
                  all.add(
                      operation(
                          kind,
                          it,
                          new Step(OperationRecord.Type.Deletion, "It has been deleted.", null),
                          all.size())));
    }
    return all;
  }

  private static List<Step> edits(CatalogEntry old, CatalogEntry entry) {
    Meta meta = entry.meta();
    List<Step> steps = new ArrayList<>();
    JsonNode was = MAPPER.valueToTree(old.spec());
    JsonNode spec = MAPPER.valueToTree(entry.spec());
    Set<String> fields = new TreeSet<>();
    Stream.of(was, spec).forEach(it -> it.fieldNames().forEachRemaining(fields::add));
    fields.removeIf(it -> was.path(it).equals(spec.path(it)));
    if (fields.remove(ResourceEdit.PAUSED)) {
      steps.add(
          new Step(
              OperationRecord.Type.Requested,
              spec.path(ResourceEdit.PAUSED).asBoolean()
                  ? "A pause is asked for."
                  : "It is asked to resume.",
              Requests.label(ResourceEdit.PAUSED, meta.generation())));
    }
    if (!fields.isEmpty()) {
      steps.add(
          new Step(
              OperationRecord.Type.Edited,
              "Its spec has been edited: " + String.join(", ", fields) + ".",
              null));
    }
    if (meta.deleting() != old.meta().deleting() || meta.abandoned() != old.meta().abandoned()) {
      steps.add(
          new Step(
              OperationRecord.Type.Deletion,
              meta.abandoned()
                  ? "It is being deleted, even if its database cannot be cleaned."
                  : "It is being deleted.",
              Requests.label("delete", meta.uid())));
    }
    return steps;
  }

  private static List<Step> requests(Kind kind, Requests before, Requests after) {
    List<Step> steps = new ArrayList<>();
    for (String name : Requests.NAMES) {
      String value = after.values().get(name);
      if (!Objects.equals(value, before.values().get(name))
          && (value != null || name.equals(Requests.SKIP))) {
        String text = requireNonNullElse(value, "");
        String asked =
            switch (name) {
              case Requests.SKIP -> skips(kind, before, after);
              case Requests.RETRY -> "Another attempt is asked for.";
              case Requests.SYNC -> "A sync is asked for.";
              case Requests.REPAIR -> "A repair" + ofTables(text);
              case Requests.VALIDATE -> "A validation" + ofTables(text);
              default -> "A new copy" + ofTables(text);
            };
        steps.add(
            new Step(
                OperationRecord.Type.Requested, asked, Requests.label(Requests.verb(name), text)));
      }
    }
    return steps;
  }

  private static String ofTables(String value) {
    return " of "
        + Requests.table(value).map(TableName::toString).orElse("every table")
        + " is asked for.";
  }

  /** A row's name has its key, so rows are only counted. */
  private static String skips(Kind kind, Requests before, Requests after) {
    if (kind == Kind.Publication) {
      return "The rows to be skipped are now "
          + after.skippedRows().names().size()
          + ", and were "
          + before.skippedRows().names().size()
          + ".";
    }
    String added =
        after.skipped().stream()
            .filter(it -> !before.skipped().contains(it))
            .map(CommandName::toString)
            .collect(joining(", "));
    return added.isEmpty() ? "A skip is taken back." : "A skip of " + added + " is asked for.";
  }

  /** Takes its place among those of this moment, which keeps their order. */
  private OperationRecord operation(Kind kind, CatalogEntry entry, Step step, int place) {
    return OperationRecord.of(
            kind,
            entry.meta(),
            now.plusNanos(place),
            step.type(),
            entry.commands(commands).fill(step.message()))
        .askedBy(
            Optional.ofNullable(step.label())
                .flatMap(
                    label ->
                        declared.of(kind).stream()
                            .filter(it -> it.is(entry.meta()))
                            .findFirst()
                            .flatMap(it -> it.requester(label)))
                .map(it -> it.substring(0, Math.min(it.length(), LONGEST_NAME)))
                .orElse(null));
  }
}
