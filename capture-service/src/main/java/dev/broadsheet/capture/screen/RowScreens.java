package dev.broadsheet.capture.screen;

import dev.broadsheet.engine.skip.RowScreen;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.SkippedRows;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import java.util.function.Consumer;

/** Makes what judges the rows that capture reads for a publication. */
public final class RowScreens {
  private RowScreens() {}

  public static RowScreen of(PublicationEntry publication, Consumer<String> log) {
    return new RowScreen(
        publication.requests().skippedRows(),
        !publication.spec().type().hasVersions(),
        Row.MAX_BYTES,
        log);
  }

  /** For what is still to be judged. A baseline has no skipped rows. */
  public static RowScreen remaining(PublicationEntry publication, Consumer<String> log) {
    return publication.keepsBaseline()
        ? new RowScreen(SkippedRows.NONE, true, Row.MAX_BYTES, log)
        : of(publication, log);
  }
}
