package dev.broadsheet.cli.migrate;

import dev.broadsheet.model.table.TableName;
import dev.broadsheet.sqlserver.script.Token;
import java.util.List;

/** Names as a script has them inside a string, with or without brackets. */
final class WrittenNames {
  private WrittenNames() {}

  static String unquoted(String name) {
    return name.matches("(?s)\\[.*]") && parts(name).size() == 1 ? parts(name).get(0) : name;
  }

  /** In {@code dbo} unless it names a schema. */
  static TableName qualified(String name) {
    List<String> parts = parts(name);
    int last = parts.size() - 1;
    return new TableName(last > 0 ? parts.get(last - 1) : "dbo", parts.get(last));
  }

  private static List<String> parts(String name) {
    List<String> parts = Token.all(name).stream().filter(Token::isName).map(Token::text).toList();
    return parts.isEmpty() || !name.matches("(?s).*[.\\[\"].*") ? List.of(name.strip()) : parts;
  }
}
