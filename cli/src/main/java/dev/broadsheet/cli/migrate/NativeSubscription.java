package dev.broadsheet.cli.migrate;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What the calls at the publisher and at the subscriber say of one subscription. */
final class NativeSubscription {
  private static final String AGENT =
      "job_name enabled_for_syncmgr=false dts_package_location subscriber_security_mode distributor_security_mode distributor distribution_db use_ftp=false publication_type "
          + "offloadagent=false use_interactive_resolver=false";

  private final Set<String> articles = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final Options first;
  private String database;
  private String server = "";
  private boolean knownThere;
  private boolean pulls;
  private boolean hasRows;
  private boolean continuous = true;
  private @Nullable String schedule;

  /** A name is empty if the script does not give it. */
  NativeSubscription(String database, Options first) {
    this.database = database;
    this.first = first;
  }

  String server() {
    return server;
  }

  String database() {
    return database;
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

  boolean pulls() {
    return pulls;
  }

  /** Takes {@code sp_addsubscription} or {@code sp_addpullsubscription}. */
  void subscribe(Options call) {
    boolean atSubscriber = Options.atSubscriber(call.call());
    pulls |= call.word("subscription_type", "push").equals("pull") || atSubscriber;
    knownThere |= atSubscriber;
    if (!atSubscriber) {
      articles.add(call.word("article", "all"));
    }
    if (!call.word("sync_type", "automatic").equals("automatic")) {
      hasRows = true;
      call.note(
          "sync_type",
          "became initialize: None, paused. docs/migrating.md says how to give it its place.");
    }
    if (!call.word("update_mode", "read only").equals("read only")) {
      call.note(
          "update_mode",
          "is not carried over: the subscriber's own writes stay there, unless you add writeBack as docs/multi-writer.md says.");
    }
    call.ignore(
        "subscriber_type=0 status independent_agent immediate_sync loopback_detection enabled_for_syncmgr=false memory_optimized=0");
    if (call.has("frequency_type")) {
      schedule(call, Frequency.CONTINUOUS);
    }
  }

  /** Takes either call that adds its agent. */
  void agent(Options call) {
    boolean atSubscriber = Options.atSubscriber(call.call());
    pulls |= atSubscriber;
    call.ignore(AGENT);
    schedule(call, atSubscriber ? Frequency.ON_DEMAND : Frequency.CONTINUOUS);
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
   * The fields of its spec that follow its publication and its Secret.
   *
   * @param adopt whether the subscriber has the rows, whatever the script says
   */
  Map<String, Object> toSpec(Map<String, NativeArticle> published, boolean adopt) {
    Map<String, Object> spec = new LinkedHashMap<>();
    if (!articles.isEmpty()
        && !articles.contains("all")
        && !articles.containsAll(published.keySet())) {
      first.note(
          "article",
          "names only some articles, but a subscription gets them all. Put those in a publication of their own.");
    }
    if (adopt || hasRows) {
      spec.put("initialize", "None");
    }
    if (adopt || hasRows || (!continuous && schedule == null)) {
      spec.put("paused", true);
    }
    if (schedule != null) {
      spec.put("schedule", schedule);
    }
    List<Map<String, String>> mappings = new ArrayList<>();
    for (NativeArticle article : published.values()) {
      if (article.isTable() && !article.source().equals(article.destination())) {
        Map<String, String> mapping = new LinkedHashMap<>();
        mapping.put("schema", article.source().schema());
        mapping.put("name", article.source().name());
        mapping.put("toSchema", article.destination().schema());
        mapping.put("toName", article.destination().name());
        mappings.add(mapping);
      }
    }
    if (!mappings.isEmpty()) {
      spec.put("mappings", mappings);
    }
    return spec;
  }
}
