package dev.broadsheet.apply;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.broadsheet.engine.Engine;
import dev.broadsheet.engine.Engines;
import dev.broadsheet.protocol.catalog.Expiry;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.resources.SubscriptionSpec;
import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.work.Planner;
import io.quarkus.test.common.http.TestHTTPResource;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The service as Quarkus puts it together, started while Kafka is away. */
@QuarkusTest
class ApplyServiceTest {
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
        .contains("broadsheet_service_ready{component=\"apply\"} 0.0");
  }

  @Test
  void hasBothEngines() {
    assertThat(Engines.all())
        .extracting(Engine::type)
        .containsExactlyInAnyOrder("postgresql", "sqlserver");
  }

  @Test
  void runsTheSubscriptionsThatHaveAPublicationAndNoSite() throws Exception {
    PublicationEntry publication = publication();
    UUID bound = publication.meta().uid();
    Map<UUID, SubscriptionEntry> subscriptions =
        Stream.of(
                subscription("pushed", bound, null),
                subscription("pulled", bound, "north"),
                subscription("unbound", null, null))
            .collect(toMap(it -> it.meta().uid(), it -> it));
    assertThat(planner.tasks(new CatalogView(Map.of(bound, publication), subscriptions)))
        .extracting(it -> it.meta().name())
        .containsExactly("pushed");
  }

  private SubscriptionEntry subscription(String name, UUID publication, String site) {
    Map<String, Object> spec =
        new HashMap<>(Map.of("publication", "sales", "subscriber", Map.of("secretName", "shop")));
    spec.put("site", site);
    return new SubscriptionEntry(
        new Meta(UUID.randomUUID(), "default", name, 1, false, false),
        json.convertValue(spec, SubscriptionSpec.class),
        publication,
        0,
        null,
        Requests.NONE,
        Expiry.NONE,
        false);
  }

  private PublicationEntry publication() throws Exception {
    return new PublicationEntry(
        new Meta(UUID.randomUUID(), "default", "sales", 1, false, false),
        json.readValue(
            """
            {"publisher": {"secretName": "shop"}, "articles": [{"schema": "public", "name": "orders"}]}
            """,
            PublicationSpec.class),
        null,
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
