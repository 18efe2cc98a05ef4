package dev.broadsheet.distribution.control;

import dev.broadsheet.protocol.catalog.Absence;
import dev.broadsheet.protocol.catalog.CatalogEntry;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.runtime.catalog.CatalogView;
import java.util.Optional;
import org.jboss.logging.Logger;

/**
 * Tells the log what a change of the catalog means for the resources that are leaving it, or could
 * not be read.
 */
final class CatalogLog {
  private static final Logger LOG = Logger.getLogger(CatalogLog.class);

  private CatalogLog() {}

  static void change(CatalogView before, CatalogView after) {
    for (Kind kind : Kind.values()) {
      for (CatalogEntry entry : after.entries(kind).values()) {
        Meta meta = entry.meta();
        Absence was = before.absences().get(meta.uid());
        Absence absence = after.absences().get(meta.uid());
        CatalogEntry old = before.entries(kind).get(meta.uid());
        if (absence != null && !absence.equals(was)) {
          say(Logger.Level.WARN, kind, meta, absence.notice(kind, meta));
        } else if (old != null && meta.deleting() && !old.meta().deleting()) {
          say(Logger.Level.WARN, kind, meta, "It is being deleted.");
        } else if (was != null && absence == null) {
          say(Logger.Level.INFO, kind, meta, "It is back in the folder, and is kept.");
        }
      }
    }
    before
        .unreadable()
        .forEach(
            (uid, record) -> {
              if (!after.unreadable().containsKey(uid)) {
                LOG.warnf(
                    "%s %s: Its unreadable record at offset %d of the catalog topic has been %s.",
                    record.kind(),
                    Optional.ofNullable(after.entries(record.kind()).get(uid))
                        .map(it -> it.meta().name())
                        .orElse(uid.toString()),
                    record.offset(),
                    after.has(uid) ? "written again" : "removed");
              }
            });
  }

  private static void say(Logger.Level level, Kind kind, Meta meta, String what) {
    LOG.log(level, (kind + " " + meta.name() + ": " + what).replaceAll("\\p{Cc}", " "));
  }
}
