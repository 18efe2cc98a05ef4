package dev.broadsheet.cli.status;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.runtime.http.ApiToken;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** The HTTP API of an installation on this machine. */
public final class ApiClient {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final String address;
  private final int port;
  private final Function<String, Optional<ApiToken>> tokens;
  private final BooleanSupplier isRun;
  private volatile Signature signature = new Signature("", Optional.empty());

  /** The last challenge, with the answer to it if there is a token. */
  private record Signature(String challenge, Optional<String> answer) {}

  public ApiClient(int port, ApiToken token) {
    this(
        port,
        challenge -> Optional.of(token).filter(unused -> ApiToken.isFrom(challenge, port)),
        () -> true);
  }

  /**
   * Connects with each request.
   *
   * @param tokens finds the token that may answer a challenge
   * @param isRun whether a run on this machine has the port
   */
  public ApiClient(int port, Function<String, Optional<ApiToken>> tokens, BooleanSupplier isRun) {
    this.isRun = isRun;
    this.port = port;
    this.tokens = tokens;
    this.address = "http://127.0.0.1:" + port + "/api/v1/";
  }

  public String address() {
    return address;
  }

  /** Where Replication Monitor is, for a reader without the token. */
  public String monitor() {
    return URI.create(address).resolve("/").toString();
  }

  /** The snapshots, validations and repairs that are under way. */
  public List<PassView> progress() {
    return get("progress").valueStream().map(PassView::new).toList();
  }

  /** The folder of resources that it follows. Throws unless this user owns the run. */
  public Path resourceFolder() {
    return folder("resources");
  }

  /** The same for its data folder, where a command leaves its request, since the API only reads. */
  public Path dataFolder() {
    return folder("data");
  }

  private Path folder(String which) {
    String folder = get("installation").path(which).textValue();
    if (folder == null) {
      throw new UserError(
          "the run on port "
              + port
              + " is another user's. Run this as its owner; on Windows, also put its token into "
              + ApiToken.VARIABLE
              + ".");
    }
    return Path.of(folder);
  }

  /** Whether its statuses are current. */
  public boolean isInformed() {
    return get("installation").path("informed").asBoolean(true);
  }

  /** Whether it is a run's, rather than a cluster's or nobody's. */
  public boolean isOfFolder() {
    return isRun.getAsBoolean() || (answers() && get("installation").path("inFolder").asBoolean());
  }

  public List<ResourceView> resources(Kind kind) {
    return kind == Kind.Publication ? publications() : subscriptions();
  }

  public List<ResourceView> publications() {
    return get("publications").valueStream().map(ResourceView::new).toList();
  }

  public List<ResourceView> subscriptions() {
    return get("subscriptions").valueStream().map(ResourceView::new).toList();
  }

  /** Takes {@code publications} or {@code subscriptions}. */
  public JsonNode history(String kind, String namespace, String name) {
    return get(kind + "/" + namespace + "/" + name + "/history");
  }

  public JsonNode commands(ResourceView subscription, int limit) {
    return get(path(subscription) + "/commands?limit=" + limit);
  }

  public JsonNode tables(ResourceView subscription) {
    return get(path(subscription) + "/tables");
  }

  public JsonNode conflicts(ResourceView subscription) {
    return get(path(subscription) + "/conflicts");
  }

  public JsonNode operations(Kind kind, String namespace, String name) {
    return get(kind.label() + "s/" + namespace + "/" + name + "/operations");
  }

  private static String path(ResourceView subscription) {
    return "subscriptions/" + subscription.namespace() + "/" + subscription.ownName();
  }

  public List<String> problems() {
    return get("problems").valueStream().map(JsonNode::asText).toList();
  }

  public boolean answers() {
    try {
      return get("problems").isArray();
    } catch (UserError e) {
      return false;
    }
  }

  private HttpResponse<byte[]> send(URI uri, Signature signed)
      throws IOException, InterruptedException {
    HttpRequest.Builder request = HttpRequest.newBuilder(uri).timeout(Duration.ofSeconds(15));
    signed.answer().ifPresent(it -> request.header("Authorization", it));
    return http.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
  }

  private JsonNode get(String path) {
    URI uri = URI.create(address + path.replace(" ", "%20"));
    try {
      Signature used = signature;
      HttpResponse<byte[]> response = send(uri, used);
      String challenge = response.headers().firstValue(ApiToken.CHALLENGE).orElse("");
      if (!challenge.isEmpty() && !challenge.equals(used.challenge())) {
        Signature next =
            new Signature(challenge, tokens.apply(challenge).map(it -> it.answer(challenge)));
        signature = next;
        response = next.answer().isPresent() ? send(uri, next) : response;
      }

      if (response.statusCode() != 200) {
        throw new UserError(
            uri
                + " answered with status "
                + response.statusCode()
                + ". Is that Broadsheet's --port?");
      }
      return MAPPER.readTree(response.body());
    } catch (IOException e) {
      throw new UserError(
          "Broadsheet does not answer at "
              + address
              + ". Start broadsheet run, or give its --port.",
          e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new UserError("interrupted.", e);
    }
  }
}
