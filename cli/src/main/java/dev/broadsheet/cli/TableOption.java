package dev.broadsheet.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.broadsheet.cli.control.Resources;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.cli.status.Nearest;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.resources.TableState;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that limits a request to one table. */
final class TableOption {
  @Option(
      names = "--table",
      paramLabel = "SCHEMA.TABLE",
      description = "Only this one, by the publisher's name.")
  @Nullable String name;

  /** Null if none was given. */
  @Nullable TableName parsed() {
    return name == null
        ? null
        : TableName.parse(name).orElseThrow(() -> new UserError("--table takes SCHEMA.TABLE."));
  }

  /** The same, but it throws if a subscription is known to have no such table. */
  @Nullable TableName of(Resources resources, ResourceView subscription) {
    String given = name;
    List<String> all = tables(resources, subscription);
    if (given != null && isMissingFrom(all)) {
      throw new UserError(
          subscription.name() + " has no table " + given + "." + Nearest.to(given, all));
    }
    return parsed();
  }

  boolean lacks(Resources resources, ResourceView subscription) {
    return isMissingFrom(tables(resources, subscription));
  }

  private boolean isMissingFrom(List<String> all) {
    return !all.isEmpty()
        && TableName.parse(String.valueOf(name))
            .filter(it -> all.contains(it.toString()))
            .isEmpty();
  }

  /** Empty unless one was given, and all are known. */
  private List<String> tables(Resources resources, ResourceView subscription) {
    if (name == null) {
      return List.of();
    }
    try {
      JsonNode listed = resources.api().tables(subscription);
      return listed.size() < subscription.tableCount()
          ? List.of()
          : listed
              .valueStream()
              .filter(it -> !it.path("state").asText().equals(TableState.Removed.name()))
              .map(it -> it.path("table").asText())
              .toList();
    } catch (UserError e) {
      return List.of();
    }
  }
}
