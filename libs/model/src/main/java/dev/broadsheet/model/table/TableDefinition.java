package dev.broadsheet.model.table;

import java.util.List;
import java.util.Set;

/**
 * What a subscriber needs to create an article.
 *
 * @param parts the layouts that its rows arrive in: one, or one for each partition
 * @param creation run before the load, in order, by a subscriber of the publisher's engine
 * @param indexes run by it after the load
 * @param outline what a subscriber of another engine goes by instead
 * @param omitted a phrase for each thing of the publisher's table that no subscriber gets
 */
public record TableDefinition(
    TableName name,
    List<Table> parts,
    List<Ddl> creation,
    List<Ddl> indexes,
    Outline outline,
    List<String> omitted) {

  /** Whether the statements are in another engine's dialect than this one's. */
  public boolean isForeignTo(String engine) {
    return parts.stream().anyMatch(part -> !part.engine().equals(engine));
  }

  /** Whether any subscriber has to go by the outline, since no statement creates the table. */
  public boolean hasOnlyOutline() {
    return creation.stream().noneMatch(ddl -> ddl.kind() == Ddl.Kind.TABLE);
  }

  /**
   * The definition under another name or with fewer columns. Of the statements, only those for
   * types still apply.
   */
  public TableDefinition outlined(TableName target, List<Table> layouts) {
    Set<Ddl.Kind> kinds = Set.of(Ddl.Kind.EXTENSION, Ddl.Kind.COLLATION, Ddl.Kind.TYPE);
    List<String> schemas =
        creation.stream().filter(ddl -> kinds.contains(ddl.kind())).map(Ddl::schema).toList();
    return new TableDefinition(
        target,
        layouts,
        creation.stream()
            .filter(
                ddl ->
                    kinds.contains(ddl.kind())
                        || (ddl.kind() == Ddl.Kind.SCHEMA && schemas.contains(ddl.name())))
            .toList(),
        List.of(),
        layouts.isEmpty() ? outline : outline.only(layouts.get(0).columnNames()),
        omitted);
  }

  /** The same, where some of its columns are required and lead every key. */
  public TableDefinition keyedBy(List<String> columns) {
    return new TableDefinition(name, parts, creation, indexes, outline.keyedBy(columns), omitted);
  }

  public TableDefinition withParts(List<Table> layouts) {
    return new TableDefinition(name, layouts, creation, indexes, outline, omitted);
  }

  /** One line that lists what is omitted, or none. */
  public List<String> omissions() {
    return omitted.isEmpty()
        ? List.of()
        : List.of(name + " was created without: " + String.join("; ", omitted) + ".");
  }
}
