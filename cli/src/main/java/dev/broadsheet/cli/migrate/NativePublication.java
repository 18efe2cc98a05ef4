package dev.broadsheet.cli.migrate;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What {@code sp_addpublication} and the calls after it say of one publication. */
final class NativePublication {
  /** Those that only steer native replication's own machinery, or that are off. */
  private static final String MOOT =
      """
      sync_method allow_push allow_pull allow_anonymous independent_agent immediate_sync snapshot_in_defaultfolder compress_snapshot
      allow_initialize_from_backup allow_drop taskid status=active retention=0 restricted=false enabled_for_internet=false ftp_port=21 ftp_login=anonymous
      allow_subscription_copy=false add_to_active_directory=false allow_sync_tran=false autogen_sync_procs=false allow_queued_tran=false
      allow_dts=false replicate_ddl=1 enabled_for_p2p=false enabled_for_het_sub=false allow_partition_switch=false
      replicate_partition_switch=false publish_local_changes_only=false p2p_conflictdetection=false
      """;

  private final Options options;
  private final String database;
  private final Map<String, NativeArticle> articles = new LinkedHashMap<>();
  private final List<NativeSubscription> subscriptions = new ArrayList<>();
  private String server = "";
  private @Nullable Options snapshotJob;

  NativePublication(Options options) {
    this.options = options;
    this.database = options.call().database();
  }

  Options options() {
    return options;
  }

  String name() {
    return options.required("publication");
  }

  String server() {
    return server;
  }

  String database() {
    return database;
  }

  /** By their names in lower case. */
  Map<String, NativeArticle> articles() {
    return articles;
  }

  List<NativeSubscription> subscriptions() {
    return subscriptions;
  }

  void runsOn(String host) {
    server = host;
  }

  void snapshotJob(Options call) {
    snapshotJob = call;
    call.ignore("publisher_security_mode snapshot_job_name");
  }

  /** Takes {@code sp_addsubscription}. Two servers whose names are not known may be one, or two. */
  void subscribe(Options call) {
    String host = call.written("subscriber");
    String target = call.text("destination_db").orElse(database);
    if (host.equals(Options.UNKNOWN) && in(target).anyMatch(it -> it.server().equals(host))) {
      call.required("subscriber");
    }
    atPublisher(host, target, call).subscribe(call);
  }

  /** Drops the article of that name in lower case, or all. */
  void dropArticle(String name) {
    for (String key : List.copyOf(articles.keySet())) {
      if (name.equals(key) || name.equals("all")) {
        requireNonNull(articles.remove(key)).options().discard();
      }
    }
  }

  /**
   * The subscription that a call at the publisher is about. A pull subscriber's own calls may have
   * come first.
   */
  NativeSubscription atPublisher(String host, String target, Options call) {
    boolean pull = call.word("subscription_type", "push").equals("pull");
    NativeSubscription found =
        in(target)
            .filter(it -> it.server().equalsIgnoreCase(host))
            .findFirst()
            .or(() -> in(target).filter(it -> pull && it.server().isEmpty()).findFirst())
            .orElseGet(() -> add(target, call));
    found.runsOn(host);
    found.writesTo(target);
    return found;
  }

  /**
   * The same for a call at the subscriber, which seldom names its own server. They are paired in
   * the script's order.
   */
  NativeSubscription atSubscriber(String host, String target, Options call) {
    List<NativeSubscription> pulling =
        in(target).filter(it -> it.pulls() && same(it.server(), host)).toList();
    Optional<NativeSubscription> begun =
        pulling.stream()
            .filter(NativeSubscription::isKnownThere)
            .reduce((first, last) -> last)
            .filter(unused -> call.call().procedure().endsWith("agent"));
    NativeSubscription found =
        begun
            .or(() -> pulling.stream().filter(it -> !it.isKnownThere()).findFirst())
            .orElseGet(() -> add(target, call));
    found.writesTo(target);
    if (!host.isEmpty()) {
      found.runsOn(host);
    }
    return found;
  }

  private Stream<NativeSubscription> in(String target) {
    return subscriptions.stream().filter(it -> same(it.database(), target));
  }

  private NativeSubscription add(String target, Options call) {
    NativeSubscription added = new NativeSubscription(target, call);
    subscriptions.add(added);
    return added;
  }

  /** A name that is not known may be any. */
  static boolean same(String one, String other) {
    return one.isEmpty() || other.isEmpty() || one.equalsIgnoreCase(other);
  }

  /** The fields of its spec that follow its Secret. */
  Map<String, Object> toSpec(boolean procedures) {
    options.ignore(MOOT);
    if (options.number("retention", 0) > 0) {
      options.note(
          "retention",
          "is not carried over. The setting broadsheet.maximum-retention is for all publications.");
    }
    boolean snapshot = options.word("repl_freq", "continuous").equals("snapshot");
    Map<String, Object> spec = new LinkedHashMap<>();
    List<Map<String, Object>> entries =
        articles.values().stream().flatMap(it -> it.toSpec(snapshot, procedures).stream()).toList();
    if (snapshot
        || (!entries.isEmpty() && entries.stream().allMatch(it -> it.containsKey("kind")))) {
      spec.put("type", "Snapshot");
      if (!snapshot) {
        options.note(
            name() + " has no table, so it became a snapshot publication. Give it a schedule.");
      }
    }
    if (snapshotJob != null) {
      Frequency frequency = new Frequency(snapshotJob, Frequency.DAILY, true);
      if (snapshot) {
        frequency.cron().ifPresent(it -> spec.put("schedule", it));
      }
    }
    if (entries.isEmpty()) {
      options.note(name() + " has no article, and is refused until it has one.");
    }
    if (articles.values().stream().map(NativeArticle::source).distinct().count()
        < articles.size()) {
      options.note(
          name()
              + " has one table in several articles, and is refused until they are in publications of their own.");
    }
    spec.put("articles", entries);
    return spec;
  }
}
