package dev.broadsheet.distribution.api;

import dev.broadsheet.runtime.Settings;
import dev.broadsheet.runtime.http.ApiToken;
import io.quarkus.vertx.http.runtime.CurrentVertxRequest;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.UUID;

/** Decides for each request whether its caller may see keys and values. It refuses nobody. */
@Singleton
final class Access {
  private static final int PRIORITY = 100;

  private final Optional<ApiToken> token;
  private final CurrentVertxRequest current;
  private final String nonce = UUID.randomUUID().toString();

  Access(Settings settings, CurrentVertxRequest current) {
    this.token = settings.apiToken().map(ApiToken::new);
    this.current = current;
  }

  void install(@Observes Filters filters) {
    filters.register(this::describe, PRIORITY);
  }

  /** For the request that is being served. */
  boolean showsValues() {
    return showsValues(current.getCurrent().request());
  }

  private boolean showsValues(HttpServerRequest request) {
    String authorization = request.getHeader("Authorization");
    return authorization != null
        && token.filter(it -> it.accepts(authorization, challenge(request))).isPresent();
  }

  private void describe(RoutingContext context) {
    HttpServerRequest request = context.request();
    boolean shown = showsValues(request);
    context.response().putHeader(ApiToken.VALUES, shown ? "shown" : "hidden");
    if (token.isPresent()) {
      context.response().putHeader(ApiToken.CHALLENGE, challenge(request));
    }
    if (shown) {
      context.response().putHeader("Cache-Control", "no-store");
    }
    context.next();
  }

  private String challenge(HttpServerRequest request) {
    return ApiToken.challenge(nonce, request.localAddress().port());
  }
}
