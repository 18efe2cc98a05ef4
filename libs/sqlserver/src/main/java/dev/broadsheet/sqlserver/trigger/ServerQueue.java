package dev.broadsheet.sqlserver.trigger;

import dev.broadsheet.engine.publisher.DefinitionSource;
import dev.broadsheet.engine.publisher.StreamOutdated;
import dev.broadsheet.jdbc.queue.TriggerQueue;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.sqlserver.capture.Articles;
import dev.broadsheet.sqlserver.capture.ChecksumWatch;
import dev.broadsheet.sqlserver.capture.Gaps;
import dev.broadsheet.sqlserver.capture.Registry;
import dev.broadsheet.sqlserver.session.Session;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.UUID;

/** Reads a publication's queue, merging its tables' rows by the order of their statements. */
final class ServerQueue implements TriggerQueue {
  private static final long HELD_BYTES = 8 << 20;

  private final Sealer sealer;
  private final Session session;
  private final UUID publication;
  private final Articles articles;
  private final Registry registry;
  private final ChecksumWatch watch;
  private final RowCounts counts;

  ServerQueue(Sealer sealer, Articles articles, ChecksumWatch watch) {
    this.watch = watch;
    this.counts = new RowCounts(sealer, watch);
    this.sealer = sealer;
    this.session = sealer.session();
    this.publication = sealer.publication();
    this.articles = articles;
    this.registry = new Registry(sealer.locker(), publication);
  }

  @Override
  public State state() {
    return sealer.state();
  }

  @Override
  public long seal() {
    return sealer.alone(sealer::seal);
  }

  @Override
  public Batch open(long batch) {
    List<Articles.Article> changed = articles.refreshed(among(batch, batch));
    requireSame(changed);
    counts.check(changed);
    registry.witness(Position.of(batch));
    Set<Integer> doubtful =
        Set.copyOf(
            session.query(
                "SELECT DISTINCT table_id FROM broadsheet.queue WHERE publication = ? AND batch = ? AND doubtful = 1",
                row -> row.getInt(1),
                publication,
                batch));
    session.commit();
    Deque<Table> broken = new ArrayDeque<>();
    PriorityQueue<QueuedRows> tables =
        new PriorityQueue<>(Comparator.comparingLong(QueuedRows::entry));
    for (Articles.Article article : changed) {
      if (article.enrolment().covers(Position.of(batch))
          && !doubtful.contains(article.shape().id())) {
        QueuedRows rows =
            new QueuedRows(
                session,
                publication,
                batch,
                article,
                articles.isFiltered(article),
                HELD_BYTES / changed.size());
        if (rows.entry() == Long.MAX_VALUE) {
          throw Gaps.gap(
              "The queued rows of "
                  + article.shape().name()
                  + " in the batch at "
                  + Position.of(batch)
                  + " have been deleted");
        }
        tables.add(rows);
      } else {
        broken.add(article.layout().broken());
      }
    }
    return sink -> {
      while (!broken.isEmpty()) {
        sink.describe(broken.remove());
      }
      QueuedRows first = tables.poll();
      if (first != null) {
        sink.change(first.next());
        if (first.entry() != Long.MAX_VALUE) {
          tables.add(first);
        }
      }
      return first != null;
    };
  }

  /**
   * The rows go before their entries, which are all that leads to them, and in one commit with
   * their checksums.
   */
  @Override
  public void trim(long through) {
    sealer.alone(
        () -> {
          session.perform(
              "UPDATE broadsheet.queue_state SET trimmed = ? WHERE publication = ? AND trimmed < ?",
              through,
              publication,
              through);
          session.commit();
          return true;
        });
    String trimmed =
        "entry IN (SELECT entry FROM broadsheet.queue WHERE publication = ? AND batch BETWEEN 1 AND ?)";
    for (Articles.Article article : among(1, through)) {
      new UnqueuedWrites(publication).absorb(session, article, trimmed, publication, through);
      session.updateInSteps(
          "DELETE FROM " + UnqueuedWrites.rows(article.enrolment()) + " WHERE " + trimmed,
          publication,
          through);
    }
    session.updateInSteps(
        "DELETE FROM broadsheet.queue WHERE publication = ? AND batch BETWEEN 1 AND ?",
        publication,
        through);
    session.commit();
  }

  @Override
  public List<String> audit() {
    List<String> notices = articles.audit();
    requireSame(articles.all());
    watch.audit();
    counts.check(articles.all());
    return notices;
  }

  @Override
  public DefinitionSource definitions() {
    return articles.definitions();
  }

  @Override
  public boolean hasVerified() {
    return watch.hasVerified();
  }

  @Override
  public List<Table> layouts() {
    return articles.layouts();
  }

  /** The articles that have entries in some batches. */
  private List<Articles.Article> among(long from, long through) {
    Set<Integer> ids =
        Set.copyOf(
            session.query(
                "SELECT DISTINCT table_id FROM broadsheet.queue WHERE publication = ? AND batch BETWEEN ? AND ?",
                row -> row.getInt(1),
                publication,
                from,
                through));
    session.commit();
    return articles.all().stream().filter(it -> ids.contains(it.shape().id())).toList();
  }

  private void requireSame(List<Articles.Article> some) {
    Map<Integer, String> stamps =
        TableTrigger.stamps(
            sealer.locker(), publication, some.stream().map(Articles.Article::shape).toList());
    for (Articles.Article article : some) {
      if (!article.enrolment().stamp().equals(stamps.get(article.shape().id()))) {
        throw new StreamOutdated(
            "the columns or triggers of " + article.shape().name() + " have changed");
      }
    }
  }
}
