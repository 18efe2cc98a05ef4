package dev.broadsheet.runtime.http;

import io.quarkus.vertx.http.ManagementInterface;
import io.quarkus.vertx.http.runtime.filters.Filters;
import io.vertx.core.net.HostAndPort;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.eclipse.microprofile.config.ConfigProvider;

/**
 * Refuses a request to a loopback port that is addressed to another name. A web page can have its
 * own name resolve to 127.0.0.1, and the browser would then let it read the answers.
 */
@Singleton
final class HostCheck {
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)(localhost\\.?|127(\\.[0-9]{1,3}){3}|\\[::1])");

  /** Ahead of every other filter. */
  private static final int PRIORITY = 10_000;

  void guardApi(@Observes Filters filters) throws UnknownHostException {
    if (listensOnLoopback("quarkus.http.host")) {
      filters.register(HostCheck::check, PRIORITY);
    }
  }

  void guardMetrics(@Observes ManagementInterface management) throws UnknownHostException {
    if (listensOnLoopback("quarkus.management.host")) {
      management.router().route().order(-PRIORITY).handler(HostCheck::check);
    }
  }

  private static boolean listensOnLoopback(String setting) throws UnknownHostException {
    String host =
        ConfigProvider.getConfig().getOptionalValue(setting, String.class).orElse("0.0.0.0");
    return Arrays.stream(InetAddress.getAllByName(host)).allMatch(InetAddress::isLoopbackAddress);
  }

  private static void check(RoutingContext context) {
    // Every browser sends a name, and only HTTP/1.0 may leave it out.
    HostAndPort named = context.request().authority();
    if (named == null || LOOPBACK.matcher(named.host()).matches()) {
      context.next();
    } else {
      context
          .response()
          .setStatusCode(403)
          .putHeader("Content-Type", "text/plain")
          .end(
              "This port answers only to 127.0.0.1 or localhost. Have a proxy send one of those as the Host header.\n");
    }
  }
}
