package dev.broadsheet.resources;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.model.delivery.Delivery;
import dev.broadsheet.model.filter.Filter;
import dev.broadsheet.model.filter.Selection;
import dev.broadsheet.model.object.ObjectKind;
import dev.broadsheet.model.plan.ConflictPolicy;
import dev.broadsheet.model.plan.ObjectPlan;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.TableName;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a user asks of a publication. */
@ValidationRule(
    value = "has(self.nodeId) == (self.type == 'PeerToPeer')",
    message = "nodeId goes with type: PeerToPeer, which needs it")
@JsonInclude(JsonInclude.Include.NON_NULL)
public record PublicationSpec(
    @JsonPropertyDescription("The database to publish from.") @Required SecretRef publisher,
    @JsonPropertyDescription("How changes are read.") Capture capture,
    @JsonPropertyDescription("How hard a snapshot may work the publisher.")
        SnapshotSettings snapshot,
    @JsonPropertyDescription(
            "The tables, views and routines. Subscribers get a copy of one that is added, and keep one that is removed.")
        @Required
        @Size(min = 1)
        List<Article> articles,
    @JsonPropertyDescription(
            "With Snapshot, no changes are read: all rows are sent again, on the schedule or on request. With PeerToPeer and Merge, subscribers write too.")
        @Default("Transactional")
        Type type,
    @JsonPropertyDescription(Timetable.SCHEDULE) @Size(min = 1, max = 200)
        @Nullable String schedule,
    @JsonPropertyDescription(Timetable.TIME_ZONE) @Size(min = 1, max = 100)
        @Nullable String timeZone,
    @JsonPropertyDescription("Stops reading; changes wait in the publisher.") @Default("false")
        boolean paused,
    @JsonPropertyDescription("For PeerToPeer, a number that no other node has.")
        @Min(1)
        @Max(NodeRules.MOST_NODES)
        @Nullable Integer nodeId,
    @JsonPropertyDescription(
            "Which of two writes stands. By default LastWriterWins for PeerToPeer, Priority for Merge, and PublisherWins for queued updating.")
        @Nullable ConflictPolicy conflictPolicy,
    @JsonPropertyDescription(
            "For Merge. With Column, edits of different columns both survive. By default Row.")
        @Nullable Tracking conflictTracking,
    @JsonPropertyDescription(
            "How many values of each identity column and sequence a node has to itself.")
        @Min(100)
        @Nullable Long identityRange) {

  public PublicationSpec {
    Fields.required(publisher, "publisher");
    capture = requireNonNullElse(capture, new Capture(null, null, null, null));
    snapshot = requireNonNullElse(snapshot, new SnapshotSettings(null, null));
    if (Fields.required(articles, "articles").isEmpty()
        || articles.stream().anyMatch(Objects::isNull)) {
      throw new IllegalArgumentException("articles must list at least one table, and no blanks");
    }
    articles = List.copyOf(articles);
    Map<List<Object>, Article> named = new HashMap<>();
    for (Article article : articles) {
      if (!named
          .computeIfAbsent(
              List.of(article.table(), requireNonNullElse(article.kind(), Kind.Table)),
              unused -> article)
          .equals(article)) {
        throw new IllegalArgumentException(
            "articles has " + article.table() + " twice, with different settings");
      }
    }
    type = requireNonNullElse(type, Type.Transactional);
    if (type != Type.Snapshot && articles.stream().noneMatch(Article::hasRows)) {
      throw new IllegalArgumentException("articles must list a table, unless the type is Snapshot");
    }
    if (Timetable.of(schedule, timeZone).isPresent() && capture.every() != null) {
      throw new IllegalArgumentException("schedule cannot be given with capture.every");
    }
    if (type == Type.Snapshot
        && (capture.method() != null
            || articles.stream().anyMatch(it -> it.selection().ignoresDeletes()))) {
      throw new IllegalArgumentException(
          "type: Snapshot takes neither capture.method nor ignoreDeletes");
    }
    NodeRules.check(type, nodeId, conflictPolicy, conflictTracking, identityRange);
    NodeRules.check(type, capture, articles);
  }

  /** What subscribers are sent. */
  public enum Type {
    /** Each change. */
    Transactional,
    /** All rows, from time to time. */
    Snapshot,
    /** The writes that are made at this node, for the other nodes of a mesh. */
    PeerToPeer,
    /** Net changes, for sites that send theirs back. */
    Merge;

    /** Whether its rows travel with versions, to subscribers that write too. */
    public boolean hasVersions() {
      return this == PeerToPeer || this == Merge;
    }
  }

  /** What two writes must both have changed to be in conflict. */
  public enum Tracking {
    Row,
    Column
  }

  /** The conflict policy, or its type's default. */
  public ConflictPolicy policy() {
    return requireNonNullElse(
        conflictPolicy,
        switch (type) {
          case PeerToPeer -> ConflictPolicy.LastWriterWins;
          case Merge -> ConflictPolicy.Priority;
          case Transactional, Snapshot -> ConflictPolicy.PublisherWins;
        });
  }

  /** Empty if it has no schedule. */
  public Optional<Timetable> timetable() {
    return Timetable.of(schedule, timeZone);
  }

  /** Whether it reads only at set times or on request. */
  public boolean runsAtTimes() {
    return schedule != null || type == Type.Snapshot;
  }

  /** A snapshot publication reads as SnapshotDiff does. Null for the engine's default. */
  public @Nullable CaptureMethod method() {
    return type == Type.Snapshot ? CaptureMethod.SnapshotDiff : capture.method();
  }

  public PublicationPlan plan(UUID uid, String namespace, String name) {
    return new PublicationPlans(this).plan(uid, namespace, name);
  }

  public ObjectPlan objects() {
    return new PublicationPlans(this).objects();
  }

  Stream<Article> tables() {
    return articles.stream().distinct().filter(Article::hasRows);
  }

  /** What an article is. Of all but a table, only the definition is published. */
  public enum Kind {
    Table,
    View,
    Procedure,
    Function
  }

  /** What may be copied along with a table. */
  public enum Copy {
    ForeignKeys(ObjectKind.FOREIGN_KEY),
    Checks(ObjectKind.CHECK),
    Triggers(ObjectKind.TRIGGER);

    final ObjectKind kind;

    Copy(ObjectKind kind) {
      this.kind = kind;
    }
  }

  /** How changes are read. Without a method, the engine's default is used. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  @ValidationRule(
      value = "self.scan == 'Server' || !has(self.method) || self.method == 'Cdc'",
      message = "scan: Broadsheet needs method: Cdc")
  @ValidationRule(
      value = "!has(self.every) || (has(self.method) && self.method == 'SnapshotDiff')",
      message = "every needs method: SnapshotDiff")
  public record Capture(
      @JsonPropertyDescription(
              "By default Cdc on SQL Server, and Log on PostgreSQL, which has neither Cdc nor ChangeTracking.")
          @Nullable CaptureMethod method,
      @JsonPropertyDescription("With Manual, Broadsheet runs no DDL on the publisher.")
          @Default("Automatic")
          PublicationPlan.@Nullable Setup setup,
      @JsonPropertyDescription(
              "Who moves the log into CDC's change tables: the server's job, or Broadsheet.")
          @Default("Server")
          PublicationPlan.@Nullable Scan scan,
      @JsonPropertyDescription(
              "For SnapshotDiff, the time between two readings, in s, m, h or d. By default 5m.")
          @Pattern(Schedule.EVERY)
          @Nullable String every) {

    public Capture {
      if (every != null) {
        Schedule.period(every);
        if (method != CaptureMethod.SnapshotDiff) {
          throw new IllegalArgumentException("every needs method: SnapshotDiff");
        }
      }
    }

    /** The time between two readings of SnapshotDiff. */
    public Duration period() {
      return Schedule.period(requireNonNullElse(every, "5m"));
    }
  }

  /** How hard a snapshot may work the publisher. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record SnapshotSettings(
      @JsonPropertyDescription("How many ranges are read at once, each on a connection of its own.")
          @Default("4")
          @Min(1)
          @Max(32)
          @Nullable Integer parallelism,
      @JsonPropertyDescription("A cap over all ranges. By default there is none.")
          @Min(1)
          @Max(Integer.MAX_VALUE)
          @Nullable Integer maxRowsPerSecond) {
    public SnapshotSettings {
      Fields.within(parallelism, 1, 32, "parallelism");
      Fields.within(maxRowsPerSecond, 1, Integer.MAX_VALUE, "maxRowsPerSecond");
    }

    /** How many ranges are read at once. */
    public int readers() {
      return parallelism == null ? 4 : parallelism;
    }
  }

  /**
   * A table or another object, or with the name {@code *} all of its kind in a schema. Names are
   * exact and unquoted.
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Article(
      @JsonPropertyDescription("Exact, unquoted and case-sensitive.") @Required @Size(min = 1)
          String schema,
      @JsonPropertyDescription(
              "Exact, unquoted and case-sensitive; or * for all of its kind in the schema, present and future.")
          @Required
          @Size(min = 1)
          String name,
      @JsonPropertyDescription("The columns to publish, with the key among them. By default all.")
          @Size(min = 1)
          @Nullable List<String> columns,
      @JsonPropertyDescription("A SQL predicate that selects the rows, such as Region = 'EU'.")
          @Size(min = 1, max = 8000)
          @Nullable String filter,
      @JsonPropertyDescription("Subscribers keep the rows that the publisher deletes.")
          @Nullable Boolean ignoreDeletes,
      @JsonPropertyDescription(
              "By default Table. The others are created on subscribers of the same engine.")
          @Nullable Kind kind,
      @JsonPropertyDescription("What subscribers of the same engine get along with the table.")
          @Nullable List<Copy> copy,
      @JsonPropertyDescription(
              "How changes are made on subscribers. By default with plain statements.")
          @Nullable DeliverySpec delivery,
      @JsonPropertyDescription(
              "Updates and deletes carry the old values that were captured, for messages.")
          @Nullable Boolean oldValues,
      @JsonPropertyDescription(
              "For the name *, the names that it does not stand for. In these, * is any text.")
          @Nullable List<String> exclude,
      @JsonPropertyDescription(
              "Columns that are not published. For the name *, of whichever tables have them.")
          @Nullable List<String> excludeColumns) {

    public Article {
      if (kind != null
          && kind != Kind.Table
          && Stream.of(columns, filter, ignoreDeletes, copy, delivery, oldValues, excludeColumns)
              .anyMatch(Objects::nonNull)) {
        throw new IllegalArgumentException(
            "kind: " + kind + " takes only a schema, a name and exclude");
      }
      if (copy != null && copy.stream().anyMatch(Objects::isNull)) {
        throw new IllegalArgumentException("copy must have no blanks");
      }
      Fields.required(schema, "schema");
      Fields.required(name, "name");
      if (columns != null
          && (columns.isEmpty()
              || columns.stream().anyMatch(Objects::isNull)
              || name.equals(PublicationPlan.WILDCARD))) {
        throw new IllegalArgumentException(
            "columns must list columns of one named table, and no blanks");
      }
      if (exclude != null
          && (exclude.stream().anyMatch(Objects::isNull)
              || !name.equals(PublicationPlan.WILDCARD))) {
        throw new IllegalArgumentException("exclude goes with the name *, and must have no blanks");
      }
      if (excludeColumns != null
          && (excludeColumns.stream().anyMatch(Objects::isNull) || columns != null)) {
        throw new IllegalArgumentException(
            "excludeColumns cannot be given with columns, and must have no blanks");
      }
      if (filter != null) {
        Fields.parsed(filter, Filter::parse, "filter");
      }
    }

    public Article(String schema, String name) {
      this(schema, name, null, null, null, null, null, null, null, null, null);
    }

    TableName table() {
      return new TableName(schema, name);
    }

    boolean hasRows() {
      return kind == null || kind == Kind.Table;
    }

    Delivery style() {
      return delivery == null ? Delivery.STATEMENTS : delivery.delivery();
    }

    Selection selection() {
      return new Selection(
          columns,
          Optional.ofNullable(filter)
              .map(Filter::parse)
              .filter(it -> !it.hasParameter())
              .orElse(null),
          Boolean.TRUE.equals(ignoreDeletes),
          Boolean.TRUE.equals(oldValues) || !style().equals(Delivery.STATEMENTS),
          requireNonNullElse(excludeColumns, List.of()),
          excludeColumns == null || name.equals(PublicationPlan.WILDCARD)
              ? List.of()
              : excludeColumns,
          false);
    }
  }
}
