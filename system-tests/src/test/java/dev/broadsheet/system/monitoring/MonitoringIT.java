package dev.broadsheet.system.monitoring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.broadsheet.runtime.metrics.GaugeKind;
import dev.broadsheet.system.contract.Contract;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Program;
import dev.broadsheet.system.harness.Project;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.postgres.Postgres;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The dashboards' queries and the alerts, on a real Prometheus. No Grafana draws them here. */
class MonitoringIT extends Contract {
  private static final List<String> DASHBOARDS = List.of("overview", "subscription");

  /** These need what does not happen here. */
  private static final List<GaugeKind> UNSEEN =
      List.of(
          GaugeKind.RETENTION_LEFT_SECONDS,
          GaugeKind.VALIDATION_DIFFERING_ROWS,
          GaugeKind.SUBSCRIPTION_EXPIRES_IN_SECONDS);

  MonitoringIT() {
    super(Postgres.ENGINE);
  }

  @Test
  void everyPanelHasDataAndTheNumbersAreThePipelines() throws Exception {
    assumeTrue(Program.isInstalled("prometheus"), "needs prometheus");
    try (Prometheus prometheus = new Prometheus()) {
      publisher.run(
          "CREATE TABLE t (id int PRIMARY KEY, v int)",
          "INSERT INTO t SELECT n, 0 FROM " + engine.series(500));
      Replica replica = pipeline.tables("t").subscribe(subscriber);
      String ours = "{subscription='default/" + replica.name() + "'}";
      String source = "{publication='default/" + pipeline.name() + "'}";
      publisher.run("UPDATE t SET v = 1 WHERE id <= 70");
      // A stopped subscription has no rate, so Prometheus has to see it before the stop below.
      Await.until(
          () ->
              assertThat(prometheus.ever("broadsheet_table_changes_per_second" + ours + " > 0"))
                  .extracting(it -> it.at("/metric/table").asText())
                  .containsExactly("public.t"));
      awaitValue(prometheus, "broadsheet_rows_total" + ours, 570);
      Await.until(
          () ->
              assertThat(prometheus.value("sum(broadsheet_rows_total" + source + ")"))
                  .as("by the snapshot, capture and distribution")
                  .isEqualTo(640));
      awaitValue(prometheus, "broadsheet_snapshot_loaded_rows" + ours, 500);

      subscriber.run("DELETE FROM t WHERE id = 1");
      publisher.run("UPDATE t SET v = 2 WHERE id <= 3");
      Await.until(
          () -> assertThat(prometheus.value("broadsheet_errors_total" + ours)).isGreaterThan(2));
      awaitValue(prometheus, "broadsheet_undistributed_commands" + ours, 3);
      awaitValue(prometheus, "sum(broadsheet_conflicts_total" + ours + ")", 1);
      Await.until(
          () ->
              assertThat(prometheus.value("broadsheet_distributor_to_subscriber_seconds" + ours))
                  .as("the slow hop")
                  .isGreaterThan(
                      5
                          + prometheus.value(
                              "broadsheet_publisher_to_distributor_seconds" + source)));
      Await.until(
          () ->
              assertThat(
                      prometheus.now(
                          "ALERTS" + ours.replace("}", ", alertname='BroadsheetStopped'}")))
                  .hasSize(1));

      for (String query : queries()) {
        String filled =
            query
                .replaceFirst(
                    "^label_values\\((.*), (\\w+)\\)$",
                    "count by ($2) ($1) unless on ($2) vector(0)")
                .replace("$subscription", "default/" + replica.name())
                .replace("$publication", "default/" + pipeline.name())
                .replace("$__rate_interval", "20s");
        Await.until(() -> assertThat(prometheus.ever(filled)).as(filled).isNotEmpty());
      }
      // An "or" could hide a name that is wrong.
      Pattern.compile("broadsheet_\\w+")
          .matcher(queries() + Project.text("k8s/monitoring/alerts.yaml"))
          .results()
          .map(MatchResult::group)
          .filter(name -> UNSEEN.stream().noneMatch(it -> it.metric().equals(name)))
          .forEach(name -> assertThat(prometheus.ever(name)).as(name).isNotEmpty());

      pipeline.close();
      Await.until(
          () ->
              assertThat(
                      prometheus.now(
                          "{__name__=~'broadsheet_.*', "
                              + ours.substring(1)
                              + " or {__name__=~'broadsheet_.*', "
                              + source.substring(1)))
                  .as("series go with their resource")
                  .isEmpty());
    }
  }

  @Test
  void alertsFireWhenTheyShouldAndHaveARunbookEntry() {
    assumeTrue(Program.isInstalled("promtool"), "needs promtool");
    String tests = "system-tests/src/test/resources/monitoring/alerts-test.yaml";

    Program.run("", "promtool", "test", "rules", Project.file(tests)).succeeded();

    assertThat(
            Project.documents(Project.text("k8s/monitoring/alerts.yaml"))
                .get(0)
                .findValuesAsText("alert"))
        .isNotEmpty()
        .allMatch(alert -> Project.text(tests).contains("alertname: " + alert))
        .allMatch(alert -> Project.text("docs/tasks/runbook.md").contains("## " + alert));
  }

  /** Those of every panel and variable. */
  private static List<String> queries() throws IOException {
    List<String> queries = new ArrayList<>();
    for (String name : DASHBOARDS) {
      JsonNode dashboard =
          new ObjectMapper()
              .readTree(Project.text("k8s/monitoring/dashboards/broadsheet-" + name + ".json"));
      for (JsonNode panel : dashboard.path("panels")) {
        assertThat(queries.addAll(panel.findValuesAsText("expr"))).as("has a query").isTrue();
      }
      dashboard
          .at("/templating/list")
          .valueStream()
          .filter(it -> it.path("type").asText().equals("query"))
          .forEach(it -> queries.add(it.path("query").asText()));
    }
    return queries;
  }

  private static void awaitValue(Prometheus prometheus, String query, double value) {
    Await.until(() -> assertThat(prometheus.value(query)).as(query).isEqualTo(value));
  }
}
