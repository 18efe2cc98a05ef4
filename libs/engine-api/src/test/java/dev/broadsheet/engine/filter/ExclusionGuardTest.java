package dev.broadsheet.engine.filter;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.broadsheet.model.filter.Selection;
import dev.broadsheet.model.plan.ArticleNames;
import dev.broadsheet.model.plan.ExcludedIds;
import dev.broadsheet.model.plan.Exclusions;
import dev.broadsheet.model.plan.ObjectPlan;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.plan.TableIds;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TableVersion;
import dev.broadsheet.model.table.TypeKind;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ExclusionGuardTest {
  private static final TableName ALL = new TableName("s", "*");
  private static final TableName USERS = new TableName("s", "users");

  private final ScriptedServer server = new ScriptedServer();
  private ExclusionGuard guard = new ExclusionGuard();

  @Test
  void renamedColumnStopsEvenALaterRunUntilItsNewNameIsExcluded() {
    audit(plan("Secret"), table("1", "users", "id", "secret"));
    restart();
    TableIds renamed = table("1", "users", "id", "hash", "secret");

    assertThatThrownBy(() -> audit(plan("Secret"), renamed))
        .hasMessageContaining("secret of s.users is now hash");
    assertThatThrownBy(() -> guard.admits(plan("Secret"), layout(renamed, "id", "hash")))
        .hasMessageContaining("is now hash");
    audit(plan("Secret", "hash"), renamed);
  }

  @Test
  void columnThatIsNoLongerExcludedIsForgotten() {
    audit(plan("secret"), table("1", "users", "id", "secret"));
    audit(plan("other"), table("1", "users", "id", "hash"));

    assertThat(guard.known()).isEqualTo(ExcludedIds.NONE);
  }

  @Test
  void renamedTableStopsUntilAnArticleNamesIt() {
    audit(plan(), table("1", "tmp_users", "id"));
    restart();
    TableIds renamed = table("1", "users", "id");

    assertThatThrownBy(() -> audit(plan(), renamed)).hasMessageContaining("is now s.users");
    assertThatThrownBy(() -> guard.admits(plan(), layout(renamed, "id")))
        .hasMessageContaining("is now s.users");
    audit(plan(List.of(ALL, USERS)), renamed);
    assertThat(guard.known()).isEqualTo(ExcludedIds.NONE);
  }

  @Test
  void loggedRowsDoNotPassWithAnExcludedColumnUnderANameThatIsGone() {
    TableIds now = table("1", "users", "id", "secret");
    audit(plan("secret"), now);

    assertThat(guard.admits(plan("secret"), layout(now, "id", "renamed_and_back"))).isFalse();
    assertThat(guard.admits(plan("secret"), layout(now, "id", "secret", "dropped"))).isTrue();
    assertThat(guard.admits(plan("secret"), layout(now, "id"))).isTrue();
  }

  private void restart() {
    ExcludedIds stored = guard.known();
    guard = new ExclusionGuard();
    guard.recall(stored);
  }

  private void audit(PublicationPlan plan, TableIds table) {
    server.tables = List.of(table);
    guard.audit(plan, server);
  }

  private static TableIds table(String id, String name, String... columns) {
    return new TableIds(
        id,
        new TableName("s", name),
        IntStream.range(0, columns.length).boxed().collect(toMap(i -> i, i -> columns[i])));
  }

  private static Table layout(TableIds table, String... logged) {
    return new Table(
        "e",
        table.name(),
        Stream.of(logged)
            .map(it -> new Column(it, new ColumnType(TypeKind.INTEGER, "int", 32, 0)))
            .toList(),
        List.of(0),
        List.of(),
        List.of(),
        TableVersion.UNKNOWN
            .withTable(table.id())
            .withColumns(
                table.columns().entrySet().stream()
                    .map(
                        it ->
                            new TableVersion.ColumnVersion(
                                it.getKey(), it.getValue(), false, false, null))
                    .toList(),
                0));
  }

  private static PublicationPlan plan(String... excluded) {
    return plan(List.of(ALL), excluded);
  }

  private static PublicationPlan plan(List<TableName> articles, String... excluded) {
    return new PublicationPlan(
        new UUID(0, 1),
        "p",
        null,
        PublicationPlan.Setup.Automatic,
        PublicationPlan.Scan.Server,
        articles,
        Map.of(ALL, new Selection(null, null, false, false, List.of(excluded), List.of(), false)),
        ObjectPlan.NONE,
        null,
        ArticleNames.UNCHANGED,
        new Exclusions(List.of(new TableName("s", "tmp_*"))));
  }
}
