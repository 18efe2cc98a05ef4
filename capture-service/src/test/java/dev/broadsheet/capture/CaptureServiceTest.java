package dev.broadsheet.capture;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.broadsheet.engine.Engine;
import dev.broadsheet.engine.Engines;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.catalog.SnapshotOrder;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.work.Planner;
import dev.broadsheet.runtime.work.Task;
import io.quarkus.test.common.http.TestHTTPResource;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The service as Quarkus puts it together, started while Kafka is away. */
@QuarkusTest
class CaptureServiceTest {
  @Inject Planner planner;
  @Inject ObjectMapper json;

  @TestHTTPResource(management = true)
  URI management;

  @Test
  void livesButIsNotReadyWithoutTheCatalog() throws Exception {
    assertThat(get(management.resolve("/q/health/live")).statusCode()).isEqualTo(200);
    HttpResponse<String> ready = get(management.resolve("/q/health/ready"));
    assertThat(ready.statusCode()).isEqualTo(503);
    assertThat(ready.body()).contains("catalog and resources");
    assertThat(get(management.resolve("/q/metrics")).body())
        .contains("broadsheet_service_ready{component=\"capture\"} 0.0");
  }

  @Test
  void hasBothEngines() {
    assertThat(Engines.all())
        .extracting(Engine::type)
        .containsExactlyInAnyOrder("postgresql", "sqlserver");
  }

  @Test
  void orderedSnapshotIsTakenUnlessThePublicationIsPaused() throws Exception {
    assertThat(agents(publication(false)))
        .containsExactly(Agent.CAPTURE, Agent.LOG_WATCH, Agent.SNAPSHOT);
    assertThat(agents(publication(true))).containsExactly(Agent.CAPTURE, Agent.LOG_WATCH);
  }

  private Stream<Agent> agents(PublicationEntry entry) {
    return planner.tasks(new CatalogView(Map.of(entry.meta().uid(), entry), Map.of())).stream()
        .map(Task::agent);
  }

  private PublicationEntry publication(boolean paused) throws Exception {
    return new PublicationEntry(
        new Meta(UUID.randomUUID(), "default", "sales", 1, false, false),
        json.readValue(
            """
            {"publisher": {"secretName": "shop"}, "articles": [{"schema": "public", "name": "orders"}], "paused": %s}
            """
                .formatted(paused),
            PublicationSpec.class),
        json.readValue("{\"id\": \"1\"}", SnapshotOrder.class),
        Map.of(),
        Requests.NONE,
        null,
        Set.of());
  }

  private static HttpResponse<String> get(URI address) throws Exception {
    return HttpClient.newHttpClient()
        .send(HttpRequest.newBuilder(address).build(), HttpResponse.BodyHandlers.ofString());
  }
}
