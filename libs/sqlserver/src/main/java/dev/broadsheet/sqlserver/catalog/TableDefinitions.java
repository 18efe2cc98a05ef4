package dev.broadsheet.sqlserver.catalog;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.broadsheet.model.table.Ddl;
import dev.broadsheet.model.table.Outline;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sql;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Writes the statements that create a table elsewhere, and lists what they leave out. A failed
 * statement ends the subscriber's transaction, so nothing is tried that might be missing there.
 */
public final class TableDefinitions {
  private static final String EXPRESSIONS =
      """
      SELECT parent_column_id, definition, CAST(0 AS bit) FROM sys.default_constraints WHERE parent_object_id = ?
      UNION ALL
      SELECT column_id, definition, is_persisted FROM sys.computed_columns WHERE object_id = ?
      """;

  private static final String OMITTED =
      """
      SELECT 'foreign key', name FROM sys.foreign_keys WHERE parent_object_id = ?
      UNION ALL SELECT 'check', name FROM sys.check_constraints WHERE parent_object_id = ?
      UNION ALL SELECT 'trigger', name FROM sys.triggers WHERE parent_id = ? AND LEFT(name, 11) <> 'broadsheet_'
      ORDER BY 1, 2
      """;

  private static final String STORAGE =
      """
      SELECT 'its partitions' FROM sys.partitions WHERE object_id = ? AND partition_number > 1
      UNION SELECT 'its compression' FROM sys.partitions WHERE object_id = ? AND data_compression > 0
      UNION SELECT 'its full-text index' FROM sys.fulltext_indexes WHERE object_id = ?
      """;

  private static final String PROPERTIES =
      """
      SELECT CONCAT('the ', p.what, ' of ', c.name)
      FROM sys.columns c JOIN (VALUES ('sparse storage'), ('ROWGUIDCOL'), ('FILESTREAM'), ('XML schema'), ('rule')) AS p (what)
        ON 0 <> CASE p.what WHEN 'sparse storage' THEN CAST(c.is_sparse AS int) WHEN 'ROWGUIDCOL' THEN CAST(c.is_rowguidcol AS int)
          WHEN 'FILESTREAM' THEN CAST(c.is_filestream AS int) WHEN 'XML schema' THEN c.xml_collection_id ELSE c.rule_object_id END
      WHERE c.object_id = ?
      UNION ALL SELECT CONCAT('NOT FOR REPLICATION on ', name) FROM sys.identity_columns WHERE object_id = ? AND is_not_for_replication = 1
      """;

  /** A call of a user's function, which always has its schema, or a sequence. */
  private static final Pattern USES_AN_OBJECT = Pattern.compile("(?i)]\\.\\[.*]\\(|NEXT VALUE FOR");

  private final Session session;
  private final Shape shape;
  private final String table;
  private final Set<String> created = new HashSet<>();
  private final List<String> omitted = new ArrayList<>();
  private final List<String> dialectOnly = new ArrayList<>();
  private final List<Outline.Counter> counters = new ArrayList<>();

  private record Expression(int column, @Nullable String sql, boolean persisted) {}

  private TableDefinitions(Session session, Shape shape) {
    this.session = session;
    this.shape = shape;
    this.table = Sql.name(shape.name());
  }

  public static TableDefinition of(Session session, Shape shape) {
    return new TableDefinitions(session, shape).define();
  }

  /** The statements that create a schema and a table in it. */
  public static List<Ddl> creation(TableName name, String columns) {
    return List.of(
        new Ddl(
            Ddl.Kind.SCHEMA,
            name.schema(),
            name.schema(),
            "CREATE SCHEMA " + Sql.name(name.schema()),
            false),
        new Ddl(
            Ddl.Kind.TABLE,
            name.schema(),
            name.name(),
            "CREATE TABLE " + Sql.name(name) + " (" + columns + ")",
            false));
  }

  private TableDefinition define() {
    int id = shape.id();
    Map<Integer, Expression> expressions =
        session
            .query(
                EXPRESSIONS,
                row -> new Expression(row.getInt(1), row.getString(2), row.getBoolean(3)),
                id,
                id)
            .stream()
            .collect(toMap(Expression::column, it -> it, (first, second) -> second));
    String columns =
        shape.fields().stream()
            .flatMap(field -> column(field, expressions.get(field.id())).stream())
            .collect(joining(", "));
    List<Ddl> creation = new ArrayList<>(creation(shape.name(), columns));
    List<Ddl> afterLoad = new ArrayList<>();
    List<Outline.Index> outlined = new ArrayList<>();
    for (Index index : shape.indexes()) {
      if (index.isPlain()
          && created.containsAll(index.columns())
          && created.containsAll(index.included())) {
        // Building the clustered one afterwards would write the whole table again.
        (index.type() == Index.CLUSTERED ? creation : afterLoad)
            .add(new Ddl(Ddl.Kind.INDEX, shape.name().schema(), index.name(), index(index), false));
        outline(index)
            .ifPresentOrElse(outlined::add, () -> dialectOnly.add("index " + index.name()));
      } else {
        omitted.add("index " + index.name());
      }
    }
    omitted.addAll(
        session.query(OMITTED, row -> row.getString(1) + " " + row.getString(2), id, id, id));
    omitted.addAll(session.texts(STORAGE, id, id, id));
    omitted.addAll(session.texts(PROPERTIES, id, id));
    shape.indexes().stream()
        .filter(Index::ignoresDuplicates)
        .forEach(it -> omitted.add("IGNORE_DUP_KEY on " + it.name()));
    if (shape.relation().temporal()) {
      omitted.add("its system versioning");
    }
    List<String> required =
        shape.travelling().stream().filter(TableDefinitions::isRequired).map(Field::name).toList();
    return new TableDefinition(
        shape.name(),
        List.of(shape.layout()),
        creation,
        afterLoad,
        new Outline(required, counters, outlined, dialectOnly),
        omitted);
  }

  private Optional<String> column(Field field, @Nullable Expression expression) {
    String text = expression == null ? null : expression.sql();
    boolean portable = text != null && !USES_AN_OBJECT.matcher(text).find();
    if (expression != null) {
      (portable ? dialectOnly : omitted)
          .add((field.travels() ? "the default of " : "computed column ") + field.name());
    }
    String sql = Sql.name(field.name());
    if (field.travels()) {
      sql += stored(field) + (portable ? " DEFAULT " + text : "");
    } else if (expression != null && portable) {
      sql +=
          " AS "
              + text
              + (expression.persisted()
                  ? " PERSISTED" + (isRequired(field) ? " NOT NULL" : "")
                  : "");
    } else {
      return Optional.empty();
    }
    created.add(field.name());
    return Optional.of(sql);
  }

  private String stored(Field field) {
    if (!field.declaredType().isEmpty()) {
      omitted.add("the type " + field.declaredType() + " of " + field.name());
    }
    if (field.is(Field.Trait.MASKED)) {
      omitted.add("the mask of " + field.name());
    }
    if (field.is(Field.Trait.ROWVERSION)) {
      omitted.add("the rowversion property of " + field.name());
    }
    String identity = "";
    if (field.is(Field.Trait.IDENTITY)) {
      List<BigDecimal> numbers =
          session
              .query(
                  "SELECT IDENT_SEED(?), IDENT_INCR(?)",
                  row -> List.of(row.getBigDecimal(1), row.getBigDecimal(2)),
                  table,
                  table)
              .get(0);
      identity =
          " IDENTITY(" + numbers.get(0).toBigInteger() + ", " + numbers.get(1).toBigInteger() + ")";
      if (field.type().kind() == TypeKind.INTEGER) {
        counters.add(
            new Outline.Counter(
                field.name(), numbers.get(0).longValue(), numbers.get(1).longValue()));
      } else {
        dialectOnly.add("the identity property of " + field.name());
      }
    }
    boolean keyed =
        shape.indexes().stream()
            .anyMatch(
                it -> it.role() == Index.Role.PRIMARY_KEY && it.columns().contains(field.name()));
    return " "
        + field.copyType().declaration()
        + identity
        + (keyed || isRequired(field) ? " NOT NULL" : " NULL");
  }

  /** What the publisher's server fills in, a local insert on the subscriber leaves empty. */
  private static boolean isRequired(Field field) {
    return !field.is(Field.Trait.NULLABLE)
        && !field.is(Field.Trait.ROWVERSION)
        && !field.is(Field.Trait.GENERATED);
  }

  private String index(Index index) {
    String clustering = index.type() == Index.CLUSTERED ? "CLUSTERED" : "NONCLUSTERED";
    String keys =
        index.keys().stream()
            .map(it -> Sql.name(it.column()) + (it.descending() ? " DESC" : ""))
            .collect(joining(", ", " (", ")"));
    String constraint = "ALTER TABLE " + table + " ADD CONSTRAINT " + Sql.name(index.name());
    return switch (index.role()) {
      case PRIMARY_KEY -> constraint + " PRIMARY KEY " + clustering + keys;
      case UNIQUE_CONSTRAINT -> constraint + " UNIQUE " + clustering + keys;
      case UNIQUE, PLAIN ->
          "CREATE "
              + (index.role() == Index.Role.UNIQUE ? "UNIQUE " : "")
              + clustering
              + " INDEX "
              + Sql.name(index.name())
              + " ON "
              + table
              + keys
              + (index.included().isEmpty() ? "" : " INCLUDE (" + Sql.names(index.included()) + ")")
              + (index.filter().isEmpty() ? "" : " WHERE " + index.filter());
    };
  }

  private Optional<Outline.Index> outline(Index index) {
    Outline.Kind kind =
        switch (index.role()) {
          case PRIMARY_KEY -> Outline.Kind.PRIMARY;
          case UNIQUE_CONSTRAINT, UNIQUE -> Outline.Kind.UNIQUE;
          case PLAIN -> Outline.Kind.PLAIN;
        };
    boolean portable =
        index.filter().isEmpty()
            && shape.travelling().stream().map(Field::name).toList().containsAll(index.columns());
    return portable
        ? Optional.of(new Outline.Index(index.name(), kind, index.columns()))
        : Optional.empty();
  }
}
