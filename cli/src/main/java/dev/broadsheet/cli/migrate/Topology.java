package dev.broadsheet.cli.migrate;

import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.sqlserver.script.Invocation;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * Plays a script's calls, as a server would, to find the publications and subscriptions that it
 * leaves.
 */
final class Topology {
  /** They set up what Broadsheet has services and RBAC for. */
  private static final Pattern MACHINERY =
      Pattern.compile(
          "sp_(add(distributor|distributiondb|distpublisher|logreader_agent|qreader_agent|subscriber)|(grant|revoke)_publication_access|startpublication_snapshot|refreshsubscriptions|help.*)");

  private final Notes notes;
  private final List<NativePublication> publications = new ArrayList<>();
  private final List<Options> read = new ArrayList<>();
  private String published = "";

  Topology(List<Invocation> calls, Notes notes) {
    this.notes = notes;
    for (Invocation call : calls) {
      Signatures.of(call.procedure())
          .map(places -> new Options(located(call), places, notes))
          .ifPresentOrElse(this::play, () -> pass(call));
    }
  }

  List<NativePublication> publications() {
    return publications;
  }

  /** Reports every option that nothing has taken. */
  void finish() {
    read.forEach(Options::finish);
  }

  /** A script that has no USE may still have said which database it publishes. */
  private Invocation located(Invocation call) {
    boolean unsaid = call.database().isEmpty() || call.database().equalsIgnoreCase("master");
    return unsaid
        ? new Invocation(
            call.line(),
            Options.atSubscriber(call) ? "" : published,
            call.procedure(),
            call.arguments())
        : call;
  }

  private void pass(Invocation call) {
    if (call.procedure().startsWith("sp_")) {
      notes.add(
          call.line(),
          call.procedure()
              + (MACHINERY.matcher(call.procedure()).matches()
                  ? " is not needed."
                  : " is not carried over."));
    } else {
      notes.add(call.line(), "A statement that is not about replication is left out.");
    }
  }

  private void play(Options call) {
    call.ignore("force_invalidate_snapshot force_reinit_subscription ignore_distributor");
    switch (call.call().procedure()) {
      case "sp_replicationdboption" -> published = call.known("dbname").orElse(published);
      case "sp_addpublication" -> {
        call.required("publication");
        publications.add(new NativePublication(call));
        read.add(call);
      }
      default -> {
        List<NativePublication> meant = meant(call);
        meant.forEach(it -> play(call, it));
        if (!meant.isEmpty()) {
          read.add(call);
        }
      }
    }
  }

  private void play(Options call, NativePublication publication) {
    switch (call.call().procedure()) {
      case "sp_addpublication_snapshot" -> publication.snapshotJob(call);
      case "sp_changepublication" ->
          publication.options().change(call.word("property", "property"), call, "value");
      case "sp_droppublication" -> {
        publications.remove(publication);
        publication.options().discard();
        publication.dropArticle("all");
      }
      case "sp_addarticle" ->
          publication
              .articles()
              .put(call.required("article").toLowerCase(Locale.ROOT), new NativeArticle(call));
      case "sp_droparticle" -> publication.dropArticle(call.word("article", ""));
      case "sp_articlecolumn" -> {
        call.ignore("refresh_synctran_procs change_active");
        article(call, publication).column(call);
      }
      case "sp_articlefilter", "sp_articleview" -> {
        call.ignore("filter_name view_name change_active refreshsynctranprocs");
        NativeArticle article = article(call, publication);
        boolean filters = call.call().procedure().endsWith("filter");
        if (filters) {
          article.options().change("filter", call, "filter_name");
        }
        if (call.text("filter_clause").isPresent() || filters) {
          article.options().change("filter_clause", call, "filter_clause");
        }
      }
      case "sp_changearticle" ->
          article(call, publication)
              .options()
              .change(
                  Map.of("dest_table", "destination_table", "dest_object", "destination_table")
                      .getOrDefault(
                          call.word("property", "property"), call.word("property", "property")),
                  call,
                  "value");
      case "sp_addsubscription" -> publication.subscribe(call);
      case "sp_addpushsubscription_agent" ->
          publication
              .atPublisher(call.written("subscriber"), call.text("subscriber_db").orElse(""), call)
              .agent(call);
      case "sp_addpullsubscription" -> pulled(call, publication).subscribe(call);
      case "sp_addpullsubscription_agent" -> pulled(call, publication).agent(call);
      default -> unsubscribe(call, publication);
    }
  }

  private static NativeSubscription pulled(Options call, NativePublication publication) {
    call.known("publisher").ifPresent(publication::runsOn);
    return publication.atSubscriber(
        call.known("subscriber").orElse(""),
        call.text("subscriber_db").orElse(call.call().database()),
        call);
  }

  private static void unsubscribe(Options call, NativePublication publication) {
    String server = call.word("subscriber", "all");
    String database = call.word("destination_db", "all");
    if (call.word("article", "all").equals("all")) {
      publication
          .subscriptions()
          .removeIf(
              it ->
                  (server.equals("all") || server.equalsIgnoreCase(it.server()))
                      && (database.equals("all") || database.equalsIgnoreCase(it.database())));
    } else {
      call.note("article", "is not carried over: a subscription gets every article.");
    }
  }

  /**
   * The last publication of the call's name; or for a drop of {@code all}, each of the database's.
   */
  private List<NativePublication> meant(Options call) {
    String name = call.required("publication");
    boolean all = name.equalsIgnoreCase("all") && call.call().procedure().startsWith("sp_drop");
    String database =
        Options.atSubscriber(call.call())
            ? call.known("publisher_db").orElse("")
            : call.call().database();
    List<NativePublication> found =
        publications.stream()
            .filter(
                it ->
                    (all || it.name().equalsIgnoreCase(name))
                        && NativePublication.same(it.database(), database))
            .toList();
    if (all) {
      return found;
    }
    if (found.isEmpty()) {
      call.note(
          "The script has not added the publication "
              + name
              + ", so the calls about it are left out.");
    }
    return found.subList(Math.max(0, found.size() - 1), found.size());
  }

  private static NativeArticle article(Options call, NativePublication publication) {
    String name = call.required("article");
    NativeArticle article = publication.articles().get(name.toLowerCase(Locale.ROOT));
    if (article == null) {
      throw new UserError(
          "line "
              + call.call().line()
              + ": "
              + publication.name()
              + " has no article "
              + name
              + ". Correct the name, or add its sp_addarticle before.");
    }
    return article;
  }
}
