package dev.broadsheet.cli.status;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.stream.Stream;

/** A subscription's way through a snapshot, as the API returns it. */
public record PassView(JsonNode json) {
  public boolean isOf(ResourceView subscription) {
    return Stream.of("namespace", "name")
        .allMatch(it -> json.path(it).equals(subscription.json().path("metadata").path(it)));
  }

  /**
   * Such as {@code Snapshot [#####>--------------] 3 of 4 tables, 52,000 rows, at dbo.Orders, about
   * 40 s left}. It follows the rows, if it is known how many there are.
   */
  public String bar() {
    JsonNode pass = json.path("pass");
    int tables = pass.path("tables").asInt();
    int finished = pass.path("finishedTables").asInt();
    JsonNode first = pass.path("parts").path(0);
    return StatusTable.plain(
        pass.path("kind").asText()
            + " "
            + (pass.has("expectedRows")
                ? Figures.bar(pass.path("rows").asLong(), pass.path("expectedRows").asLong())
                : Figures.bar(finished, tables))
            + " "
            + finished
            + " of "
            + tables
            + " tables, "
            + Figures.count(pass.path("rows"))
            + " rows"
            + (finished == tables ? "" : ", at " + first.path("table").asText())
            + Figures.left(pass.path("secondsLeft")));
  }
}
