package dev.broadsheet.postgres.multiwriter;

import dev.broadsheet.jdbc.multiwriter.NodeArticle;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.postgres.session.Sql;
import java.util.StringJoiner;

/**
 * The part of a node's trigger that reads a row's key into the variables {@code o} and {@code n}.
 *
 * <p>The trigger is written again only some seconds after its table has been altered, and must not
 * fail the application's writes meanwhile. So it finds the key's columns by their numbers. A key
 * that it still cannot hold is reported as a write that went unseen.
 */
final class KeyReading {
  private static final String TEMPLATE =
      """
      IF (SELECT count(*) FROM pg_attribute WHERE attrelid = TG_RELID AND (attnum, attname, format_type(atttypid, atttypmod)) IN (%s)) = %d THEN %s
      ELSE
        DECLARE same boolean; held boolean := true;
        BEGIN
          %s
          IF NOT held THEN RAISE data_exception; END IF;
        EXCEPTION WHEN data_exception OR syntax_error_or_access_rule_violation OR integrity_constraint_violation THEN
          UPDATE %s SET doubtful = 1 WHERE article = %d AND doubtful = 0;
          RETURN NULL;
        END;
      END IF;""";

  private static final String BY_NUMBER =
      """
      EXECUTE format('SELECT ($1).%%I, ($2).%%1$I', %1$s) INTO o.%2$s, n.%2$s USING OLD, NEW;
      EXECUTE format('SELECT (($1).%%I::text, ($2).%%1$I::text) IS NOT DISTINCT FROM ($3, $4)', %1$s) INTO same USING OLD, NEW, o.%2$s::text, n.%2$s::text;
      held := held AND same;
      """;

  private KeyReading() {}

  static String statements(PostgresNodeSql sql, NodeArticle table) {
    StringJoiner expected = new StringJoiner(", ");
    StringBuilder byName = new StringBuilder();
    StringBuilder byNumber = new StringBuilder();
    for (int i = 0; i < table.key().size(); i++) {
      Column column = table.key().get(i);
      String variable = table.sideKey().get(i).name();
      int number = table.slot(column);
      expected.add(
          "("
              + number
              + ", "
              + Sql.literal(column.name())
              + ", "
              + Sql.literal(column.type().declaration())
              + ")");
      byName.append(
          "o.%1$s := OLD.%2$s; n.%1$s := NEW.%2$s; ".formatted(variable, Sql.name(column.name())));
      byNumber.append(
          BY_NUMBER.formatted(
              "(SELECT attname FROM pg_attribute WHERE attrelid = TG_RELID AND attnum = "
                  + number
                  + ")",
              variable));
    }
    return TEMPLATE.formatted(
        expected, table.key().size(), byName, byNumber, sql.table("watched"), table.id());
  }
}
