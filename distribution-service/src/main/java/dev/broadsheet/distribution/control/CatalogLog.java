package dev.broadsheet.distribution.control;

import dev.broadsheet.runtime.catalog.CatalogView;
import java.util.Optional;
import org.jboss.logging.Logger;

/** Tells the log what has become of the records of the catalog that could not be read. */
final class CatalogLog {
  private static final Logger LOG = Logger.getLogger(CatalogLog.class);

  private CatalogLog() {}

  static void change(CatalogView before, CatalogView after) {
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
}
