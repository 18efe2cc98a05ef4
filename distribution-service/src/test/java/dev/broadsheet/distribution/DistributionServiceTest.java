package dev.broadsheet.distribution;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.runtime.work.Planner;
import dev.broadsheet.runtime.work.Task;
import io.quarkus.test.common.http.TestHTTPResource;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.Test;

/** The service as Quarkus puts it together, started while Kafka is away. */
@QuarkusTest
class DistributionServiceTest {
  @Inject Planner planner;
  @Inject ObjectMapper json;

  @TestHTTPResource("/api/v1/")
  URI api;

  @TestHTTPResource(management = true)
  URI management;

  @Test
  void livesButIsNotReadyWithoutTheCatalog() throws Exception {
    assertThat(get(management.resolve("/q/health/live")).statusCode()).isEqualTo(200);
    HttpResponse<String> ready = get(management.resolve("/q/health/ready"));
    assertThat(ready.statusCode()).isEqualTo(503);
    assertThat(ready.body()).contains("catalog and resources");
    assertThat(get(management.resolve("/q/metrics")).body())
        .contains("broadsheet_service_ready{component=\"distribution\"} 0.0");
  }

  @Test
  void runsTheControllerAndADistributorForEachPublication() {
    assertThat(planner.tasks(Scene.CATALOG))
        .extracting(Task::agent)
        .containsExactlyInAnyOrder(Agent.CONTROLLER, Agent.DISTRIBUTION);
  }

  @Test
  void apiShowsWhatIsDeclaredAndSaysThatKafkaIsAway() throws Exception {
    assertThat(
            json.readTree(get(api.resolve("publications")).body()).at("/0/metadata/name").asText())
        .isEqualTo("sales");
    assertThat(get(api.resolve("problems")).body()).contains("has not been read from Kafka");
    assertThat(get(api.resolve("subscriptions/default/none/tables")).statusCode()).isEqualTo(404);
  }

  @Test
  void onlyTheTokenShowsValues() throws Exception {
    URI installation = api.resolve("installation");
    assertThat(get(installation, "Bearer 0123456789abcdef0123456789abcdef").body())
        .contains("src/test/resources");
    assertThat(get(installation, "Bearer wrong").body())
        .contains("version")
        .doesNotContain("src/test/resources");
  }

  @Test
  void apiOnlyReads() throws Exception {
    assertThat(json.readTree(get(api.resolve("openapi?format=json")).body()).path("paths"))
        .isNotEmpty()
        .allSatisfy(route -> assertThat(route.fieldNames()).toIterable().containsExactly("get"));
  }

  private static HttpResponse<String> get(URI address) throws Exception {
    return get(address, "");
  }

  private static HttpResponse<String> get(URI address, String authorization) throws Exception {
    return HttpClient.newHttpClient()
        .send(
            HttpRequest.newBuilder(address).header("Authorization", authorization).build(),
            HttpResponse.BodyHandlers.ofString());
  }
}
