package dev.broadsheet.capture.log;

import dev.broadsheet.engine.publisher.ChangeStream;
import dev.broadsheet.model.change.Announcement;
import dev.broadsheet.model.object.SchemaObject;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.frame.CatalogEntries;
import dev.broadsheet.protocol.frame.FrameEncoder;
import java.time.Clock;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Puts the articles' layouts into the stream, so that subscribers learn of a new table or column
 * without waiting for a row.
 *
 * <p>Where changes have the layouts of their own time, one from the catalog may go in only at a
 * position of which it is true: the reader has passed a point after it was seen, and it is still
 * the same. Where they have the latest, it also goes in at once, since changes with it may come
 * first. Objects, and a node's announcement, go in after the layouts, which are never older.
 */
final class LayoutAnnouncer {
  private final Clock clock;
  private final ChangeStream stream;
  private final UnaryOperator<Table> published;
  private final FrameEncoder encoder;
  private final ObjectWatch watch;
  private Optional<List<SchemaObject>> toldObjects = Optional.empty();
  private Optional<List<SchemaObject>> waitingObjects = Optional.empty();
  private Optional<Announcement> toldAnnouncement = Optional.empty();
  private Optional<Announcement> waitingAnnouncement = Optional.empty();
  private final Map<TableName, Table> told = new HashMap<>();
  private List<Table> waiting = List.of();
  private Instant seen = Instant.EPOCH;
  private boolean all = true;
  private boolean passed;
  private boolean pending;
  private boolean early;

  /** Takes what gives the layout that subscribers get for a table's. */
  LayoutAnnouncer(
      ChangeStream stream,
      UnaryOperator<Table> published,
      FrameEncoder encoder,
      ObjectWatch watch,
      Clock clock) {
    this.clock = clock;
    this.watch = watch;
    this.stream = stream;
    this.published = published;
    this.encoder = encoder;
  }

  /** Has every layout told again, for a subscriber that may have missed some. */
  void repeat() {
    all = true;
    toldObjects = Optional.empty();
    toldAnnouncement = Optional.empty();
    pending = false;
  }

  /** Takes up what an audit has found. */
  void audited() {
    List<Table> news = news();
    if (!pending
        || !news.equals(waiting)
        || !watch.objects().equals(waitingObjects)
        || !stream.announcement().equals(waitingAnnouncement)) {
      waitingAnnouncement = stream.announcement();
      waitingObjects = watch.objects();
      waiting = news;
      seen = clock.instant();
      pending =
          all
              || !news.isEmpty()
              || !waitingObjects.equals(toldObjects)
              || !waitingAnnouncement.equals(toldAnnouncement);
      passed = false;
      early = !stream.logsLayouts();
    }
  }

  boolean awaitsProbe() {
    return pending && !passed;
  }

  void passed(ChangeStream.Passed probe) {
    passed |= probe.asOf().isAfter(seen);
  }

  /** Whether there may be something to tell. */
  boolean isReady() {
    return pending && (passed || early);
  }

  /** Between transactions, sends what is ready, and returns whether there was any. */
  boolean tell(Instant asOf) {
    if (isReady()) {
      stream.audit();
      audited();
    }
    if (!isReady()) {
      return false;
    }
    CatalogEntries entries =
        new CatalogEntries().layouts(waiting.stream().map(published).toList(), all);
    tellObjects(entries);
    if (!waitingAnnouncement.equals(toldAnnouncement)) {
      entries.announcement(waitingAnnouncement.orElseThrow());
      toldAnnouncement = waitingAnnouncement;
    }
    encoder.send(entries, asOf);
    early = false;
    if (passed) {
      waiting.forEach(layout -> told.put(layout.name(), layout));
      all = false;
      pending = false;
    }
    return true;
  }

  private void tellObjects(CatalogEntries entries) {
    if (!waitingObjects.equals(toldObjects)) {
      Set<SchemaObject> known = Set.copyOf(toldObjects.orElse(List.of()));
      List<SchemaObject> objects = waitingObjects.orElseThrow();
      entries.objects(
          objects.stream().filter(it -> !known.contains(it)).toList(),
          objects.stream().map(SchemaObject::id).toList());
      toldObjects = waitingObjects;
    }
  }

  private List<Table> news() {
    return stream.layouts().stream().filter(it -> all || !it.equals(told.get(it.name()))).toList();
  }
}
