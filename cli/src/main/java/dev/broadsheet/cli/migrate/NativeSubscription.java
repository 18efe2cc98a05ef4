package dev.broadsheet.cli.migrate;

import static java.util.Objects.requireNonNull;

import dev.broadsheet.resources.PublicationSpec;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the calls at the publisher and at the subscriber say of one subscription. */
final class NativeSubscription {
  private static final String AGENT =
      "job_name enabled_for_syncmgr=false dts_package_location subscriber_security_mode distributor_security_mode distributor distribution_db use_ftp=false publication_type "
          + "offloadagent=false use_interactive_resolver=false publisher_security_mode name merge_jobid use_web_sync=0";
  private static final int HIGHEST_PRIORITY = 99;

  private final SubscribedArticles articles = new SubscribedArticles();
  private final Options first;
  private final Refusal refusal;
  private String database;
  private String server = "";
  private boolean knownAtPublisher;
  private boolean knownThere;
  private boolean pairedByOrder;
  private boolean pulls;
  private boolean hasRows;
  private boolean hasAgent;
  private boolean detectsLoops;
  private boolean continuous = true;
  private BigDecimal priority = BigDecimal.ZERO;
  private @Nullable String schedule;
  private @Nullable String hostName;
  private @Nullable WriteBack writeBack;

  /** A name is empty if the script does not give it. */
  NativeSubscription(String database, Options first) {
    this.database = database;
    this.first = first;
    this.refusal = new Refusal(first, "Subscription");
  }

  String server() {
    return server;
  }

  String database() {
    return database;
  }

  Place place() {
    return first.place();
  }

  SubscribedArticles articles() {
    return articles;
  }

  Refusal refusal() {
    return refusal;
  }

  boolean isAt(String host, String name) {
    return server.equalsIgnoreCase(host) && NativePublication.same(database, name);
  }

  void runsOn(String host) {
    server = host;
  }

  /** Takes its database's name, unless that is known already. */
  void writesTo(String name) {
    database = database.isEmpty() ? name : database;
  }

  /** Whether the subscriber's own call has been read. */
  boolean isKnownThere() {
    return knownThere;
  }

  /** The subscriber's calls that it is given may be another subscriber's. */
  void pairedByOrder() {
    pairedByOrder = true;
  }

  boolean pulls() {
    return pulls;
  }

  boolean hasAgent() {
    return hasAgent;
  }

  /** Whether the script asks for it in so many words, as those of bidirectional replication do. */
  boolean detectsLoops() {
    return detectsLoops;
  }

  boolean writesBack() {
    return writeBack != null;
  }

  /** Takes the call that adds it, on either side. Where they differ, the publisher's counts. */
  void subscribe(Options call) {
    boolean atSubscriber = Options.atSubscriber(call.call());
    boolean merge = call.procedure().contains("merge");
    boolean started = !call.word("sync_type", "automatic").equals("automatic");
    pulls |= call.word("subscription_type", "push").equals("pull") || atSubscriber;
    detectsLoops |= call.isOn("loopback_detection");
    WriteBack mode = new WriteBack(call);
    Optional<BigDecimal> given = call.decimal("subscription_priority");
    if (!knownAtPublisher) {
      writeBack = mode.writes() ? mode : null;
      priority = given.orElse(priority);
    }
    knownThere |= atSubscriber;
    knownAtPublisher |= !atSubscriber;
    if (atSubscriber) {
      hasRows |= started;
    } else {
      articles.add(call.word("article", "all"), started);
    }
    if (started) {
      call.note(
          "sync_type",
          "became initialize: None, paused. docs/tasks/leave-native-replication.md says how to give it its place.");
    }
    call.ignore(
        "subscriber_type=0 status=active status=subscribed independent_agent immediate_sync enabled_for_syncmgr=false memory_optimized=0 update_mode");
    if (merge) {
      call.ignore("subscriber_type use_interactive_resolver=false merge_job_name");
    }
    steer(call);
    if (call.has("frequency_type")) {
      schedule(call, Frequency.CONTINUOUS);
    }
  }

  /** Takes any call that adds its agent. */
  void agent(Options call) {
    boolean atSubscriber = Options.atSubscriber(call.call());
    pulls |= atSubscriber;
    hasAgent = true;
    call.ignore(AGENT);
    steer(call);
    if (!call.procedure().contains("merge") || call.text("frequency_type").isPresent()) {
      schedule(call, atSubscriber ? Frequency.ON_DEMAND : Frequency.CONTINUOUS);
    } else if (continuous) {
      call.note(
          "frequency_type",
          "is not given, so the site merges continuously. Give it a schedule if it should not.");
    }
  }

  /** Takes a call that changes one property of a merge subscription. */
  void change(Options call) {
    pulls |= Options.atSubscriber(call.call());
    String property = call.word("property", "property");
    switch (property) {
      case "hostname" -> hostName = call.text("value").orElse(null);
      case "priority" -> priority = call.decimal("value").orElse(BigDecimal.ZERO);
      default -> {
        call.change(property, call, "value");
        steer(call);
      }
    }
  }

  /** Takes what an agent is told about which rows to move. */
  private void steer(Options call) {
    hostName = call.text("hostname").orElse(hostName);
    if (call.text("dts_package_name").isPresent()) {
      refusal.add(
          call.place(),
          "A DTS package transforms the subscriber's rows, and Broadsheet would send them as they are.");
    }
    Optional<String> line = call.known("optional_command_line");
    if (line.filter(it -> it.matches("(?is).*-(ExchangeType|Hostname)\\b.*")).isPresent()
        || call.number("exchange_type", 3) != 3) {
      refusal.add(
          call.place(),
          "The agent's -ExchangeType or -Hostname is not carried over. A site merges both ways, and goes by hostName.");
    } else if (line.isPresent()) {
      call.note("optional_command_line", "is not carried over.");
    }
  }

  private void schedule(Options call, int otherwise) {
    Frequency frequency = new Frequency(call, otherwise, otherwise == Frequency.CONTINUOUS);
    continuous = frequency.isContinuous();
    schedule = frequency.cron().orElse(null);
    if (!continuous && schedule == null) {
      call.note(
          "frequency_type",
          "leaves the subscription without a schedule, so it is paused. Resume it to have it run.");
    }
  }

  /**
   * For each Subscription that it becomes, the fields that follow its publication and its Secret.
   *
   * @param adopt whether the subscriber has the rows, whatever the script says
   */
  List<Map<String, Object>> toSpecs(NativePublication publication, boolean adopt) {
    for (String name : articles.missingFrom(publication.articles().keySet())) {
      first.note(
          "No script adds the article "
              + name
              + " to "
              + publication.name()
              + ", so the subscription to it is left out.");
    }
    Map<String, NativeArticle> carried = publication.carried();
    List<SubscribedArticles.Part> parts = articles.parts(carried, adopt || hasRows);
    if (parts.size() > 1) {
      first.note(
          "The subscription became "
              + parts.size()
              + " Subscriptions, since its articles differ in @sync_type or have one table.");
    }
    long published = carried.values().stream().map(NativeArticle::source).distinct().count();
    return parts.stream()
        .map(it -> toSpec(publication, it, it.articles().size() < published))
        .toList();
  }

  private Map<String, Object> toSpec(
      NativePublication publication, SubscribedArticles.Part part, boolean some) {
    Map<String, Object> spec = new LinkedHashMap<>();
    if (part.hasRows()) {
      spec.put("initialize", "None");
    }
    if (part.hasRows() || (!continuous && schedule == null)) {
      spec.put("paused", true);
    }
    if (schedule != null) {
      spec.put("schedule", schedule);
    }
    if (writeBack != null) {
      writeBack.addTo(spec, publication, refusal);
    }
    if (publication.type() == PublicationSpec.Type.Merge) {
      site(spec, publication);
    }
    List<Map<String, Object>> mappings =
        part.articles().stream()
            .filter(it -> it.isTable() && !it.source().equals(it.destination()))
            .map(NativeSubscription::mapping)
            .toList();
    if (!mappings.isEmpty()) {
      spec.put("mappings", mappings);
    }
    if ((some || !mappings.isEmpty()) && (writesBack() || publication.type().hasVersions())) {
      refusal.add(
          place(),
          "A subscriber that writes takes all tables, under the publisher's names. Give it a Publication that fits, and remove its mappings and articles.");
    }
    if (some && part.articles().isEmpty()) {
      refusal.add(
          place(),
          "None of the subscription's articles is published. List those that it should take.");
    }
    List<Map<String, Object>> taken = new ArrayList<>();
    part.articles().stream().filter(unused -> some).forEach(it -> taken.add(sourceOf(it)));
    taken.addAll(refusal.entries());
    if (!taken.isEmpty()) {
      spec.put("articles", taken);
    }
    return spec;
  }

  private void site(Map<String, Object> spec, NativePublication publication) {
    List<BigDecimal> all =
        Stream.concat(
                Stream.of(BigDecimal.ZERO),
                publication.subscriptions().stream().map(it -> it.priority))
            .toList();
    int rank = requireNonNull(Ranks.fit(all, 0, HIGHEST_PRIORITY).get(priority));
    if (rank > 0) {
      spec.put("priority", rank);
    }
    if (priority.compareTo(BigDecimal.valueOf(rank)) != 0) {
      first.note(
          "Priorities became whole numbers from 0 to " + HIGHEST_PRIORITY + ", in the same order.");
    }
    if (hostName != null) {
      spec.put("hostName", hostName);
    }
    if (publication.tables().stream().noneMatch(it -> it.rows().usesHostName())) {
      return;
    }
    if (hostName == null) {
      refusal.add(
          place(),
          "A filter uses HOST_NAME(), and the subscription has no @hostname. Set hostName to the name of the computer that ran its Merge Agent.");
    } else if (pairedByOrder) {
      refusal.add(
          place(),
          "The hostName may be another pull subscriber's, since their calls name no server. Check it.");
    }
  }

  private static Map<String, Object> sourceOf(NativeArticle article) {
    Map<String, Object> name = new LinkedHashMap<>();
    name.put("schema", article.source().schema());
    name.put("name", article.source().name());
    return name;
  }

  private static Map<String, Object> mapping(NativeArticle article) {
    Map<String, Object> mapping = sourceOf(article);
    mapping.put("toSchema", article.destination().schema());
    mapping.put("toName", article.destination().name());
    return mapping;
  }
}
