package dev.broadsheet.sqlserver.publisher;

import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.sqlserver.catalog.Field;
import dev.broadsheet.sqlserver.catalog.Platform;
import dev.broadsheet.sqlserver.catalog.Relation;
import dev.broadsheet.sqlserver.catalog.RowSecurity;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.object.ViewSources;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Finds what would make the login read other rows or values than a table has, with no error. */
public final class ReadChecks {
  private final Session session;
  private final Platform platform;

  public ReadChecks(Session session, Platform platform) {
    this.session = session;
    this.platform = platform;
  }

  /** Without that right the catalog shows no security policy, and says nothing of it. */
  Optional<Finding> ofDatabase() {
    return !platform.owner()
            && session.test(
                "HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION') = 0")
        ? Optional.of(
            Finding.error(
                Reason.PermissionDenied,
                "The Secret's login cannot see the definitions of tables, defaults and security policies.",
                "Run " + platform.grant("VIEW DEFINITION")))
        : Optional.empty();
  }

  /** Row filters and masks are on the tables behind a view, and apply through it. */
  List<Finding> behind(TableName view) {
    List<Finding> findings = new ArrayList<>();
    ViewSources sources = ViewSources.of(session, view);
    for (Relation table : sources.tables()) {
      String described = table.name() + ", which " + view + " reads,";
      findings.addAll(RowSecurity.of(session, table.id(), described));
      Field.of(session, table.id()).stream()
          .filter(it -> sources.mayRead(it.name()))
          .forEach(it -> masked(it, described).ifPresent(findings::add));
    }
    for (String database : sources.databases()) {
      findings.add(
          Finding.warning(
              Reason.RowSecurity.name(),
              view
                  + " reads the database "
                  + database
                  + ", whose security policies and masks are not checked.",
              "Make sure that the Secret's login sees every row and value there."));
    }
    return findings;
  }

  public List<Finding> of(Shape table) {
    List<Finding> findings = new ArrayList<>();
    String name = Sql.name(table.name());
    String leaveOut = "Leave the table out of spec.articles.";
    unsupported(table)
        .ifPresent(
            what ->
                findings.add(
                    Finding.error(
                        Reason.UnsupportedTable,
                        table.name() + " is " + what + ", and cannot be published.",
                        leaveOut)));
    if (!platform.owner() && session.test("HAS_PERMS_BY_NAME(?, 'OBJECT', 'SELECT') = 0", name)) {
      findings.add(
          Finding.error(
              Reason.PermissionDenied,
              "The Secret's login may not read " + table.name() + ".",
              "Run " + platform.grant("SELECT ON " + name)));
    }
    for (Field field : table.travelling()) {
      String column = "Column " + field.name() + " of " + table.name();
      if (!field.type().isSupported()
          || field.is(Field.Trait.ENCRYPTED)
          || field.is(Field.Trait.COLUMN_SET)) {
        String what =
            field.is(Field.Trait.ENCRYPTED)
                ? "Always Encrypted"
                : field.is(Field.Trait.COLUMN_SET)
                    ? "a column set"
                    : "of type " + field.type().name();
        findings.add(
            Finding.error(
                Reason.UnsupportedType,
                column + " is " + what + ", which cannot be carried.",
                leaveOut
                    + " Or put the column in excludeColumns; docs/reference/articles.md says where that will do."));
      }
      masked(field, table.name().toString()).ifPresent(findings::add);
    }
    findings.addAll(RowSecurity.of(session, table.id(), table.name().toString()));
    return findings;
  }

  private static Optional<String> unsupported(Shape table) {
    if (table.name().schema().equals("broadsheet")) {
      return Optional.of("Broadsheet's own");
    }
    // The catalog's own flags for these are missing before 2017.
    if (table.fields().stream()
        .anyMatch(it -> it.is(Field.Trait.HIDDEN) && it.name().startsWith("graph_id_"))) {
      return Optional.of("a graph table");
    }
    return switch (table.relation().storage()) {
      case PAGES -> Optional.empty();
      case MEMORY -> Optional.of("memory-optimised");
      case FILETABLE -> Optional.of("a FileTable");
      case EXTERNAL -> Optional.of("an external table");
    };
  }

  private Optional<Finding> masked(Field field, String table) {
    return field.is(Field.Trait.MASKED)
            && !platform.owner()
            && !session.test("HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'UNMASK') = 1")
        ? Optional.of(
            Finding.error(
                Reason.MaskedColumn,
                "Column "
                    + field.name()
                    + " of "
                    + table
                    + " is masked for the Secret's login, so subscribers would get the mask.",
                "Run " + platform.grant("UNMASK")))
        : Optional.empty();
  }
}
