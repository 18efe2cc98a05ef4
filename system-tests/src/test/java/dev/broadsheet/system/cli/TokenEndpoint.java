package dev.broadsheet.system.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.broadsheet.cli.local.Ports;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Base64;
import java.util.Map;
import org.jose4j.jwk.JsonWebKeySet;
import org.jose4j.jwk.RsaJsonWebKey;
import org.jose4j.jwk.RsaJwkGenerator;
import org.jose4j.jws.JsonWebSignature;
import org.jose4j.jwt.JwtClaims;
import org.jose4j.lang.JoseException;

/** An OAuth server on loopback, which gives one client signed tokens for its secret. */
final class TokenEndpoint implements AutoCloseable {
  static final String CLIENT = "replicator";
  private static final String SECRET = "client-secret";
  private static final String PACKAGE = "org.apache.kafka.common.security.oauthbearer.";
  private static final String ALLOWED_URLS = "org.apache.kafka.sasl.oauthbearer.allowed.urls";

  private final RsaJsonWebKey key = RsaJwkGenerator.generateJwk(2048);
  private final HttpServer server = HttpServer.create(new InetSocketAddress(Ports.LOOPBACK, 0), 0);

  TokenEndpoint() throws IOException, JoseException {
    key.setKeyId("only");
    server.createContext("/keys", it -> answer(it, 200, new JsonWebKeySet(key).toJson()));
    server.createContext("/token", this::issue);
    server.start();
    // For the broker, which runs in this process.
    System.setProperty(ALLOWED_URLS, url("keys"));
  }

  /** The settings of a broker that takes these tokens on its SASL_SSL listener. */
  Map<String, String> broker() {
    String listener = "listener.name.sasl_ssl.oauthbearer.";
    return Map.of(
        listener + "sasl.jaas.config",
        PACKAGE + "OAuthBearerLoginModule required unsecuredLoginStringClaim_sub=\"unused\";",
        listener + "sasl.server.callback.handler.class",
        PACKAGE + "OAuthBearerValidatorCallbackHandler",
        "sasl.oauthbearer.jwks.endpoint.url",
        url("keys"),
        "sasl.oauthbearer.expected.audience",
        "kafka");
  }

  /** The settings of a client, as docs/reference/kafka.md has them. */
  Map<String, String> client() {
    return Map.of(
        "sasl.mechanism",
        "OAUTHBEARER",
        "sasl.jaas.config",
        PACKAGE + "OAuthBearerLoginModule required;",
        "sasl.login.callback.handler.class",
        PACKAGE + "OAuthBearerLoginCallbackHandler",
        "sasl.oauthbearer.token.endpoint.url",
        url("token"),
        "sasl.oauthbearer.client.credentials.client.id",
        CLIENT,
        "sasl.oauthbearer.client.credentials.client.secret",
        SECRET);
  }

  private String url(String path) {
    return "http://" + Ports.LOOPBACK + ":" + server.getAddress().getPort() + "/" + path;
  }

  private void issue(HttpExchange request) throws IOException {
    String expected =
        "Basic " + Base64.getEncoder().encodeToString((CLIENT + ":" + SECRET).getBytes(UTF_8));
    if (!expected.equals(request.getRequestHeaders().getFirst("Authorization"))) {
      answer(request, 401, "{\"error\": \"invalid_client\"}");
      return;
    }
    JwtClaims claims = new JwtClaims();
    claims.setSubject(CLIENT);
    claims.setAudience("kafka");
    claims.setIssuedAtToNow();
    claims.setExpirationTimeMinutesInTheFuture(60);
    JsonWebSignature token = new JsonWebSignature();
    token.setPayload(claims.toJson());
    token.setKey(key.getPrivateKey());
    token.setKeyIdHeaderValue(key.getKeyId());
    token.setAlgorithmHeaderValue("RS256");
    try {
      answer(request, 200, "{\"access_token\": \"" + token.getCompactSerialization() + "\"}");
    } catch (JoseException e) {
      throw new IOException(e);
    }
  }

  private static void answer(HttpExchange request, int status, String json) throws IOException {
    try (request) {
      request.sendResponseHeaders(status, 0);
      request.getResponseBody().write(json.getBytes(UTF_8));
    }
  }

  @Override
  public void close() {
    System.clearProperty(ALLOWED_URLS);
    server.stop(0);
  }
}
