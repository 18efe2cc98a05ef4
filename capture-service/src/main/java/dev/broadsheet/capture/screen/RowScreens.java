package dev.broadsheet.capture.screen;

import dev.broadsheet.engine.skip.RowScreen;
import dev.broadsheet.model.change.RowLimit;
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
        RowLimit.bytes(),
        log);
  }

  /** For what is still to be judged. A baseline has no skipped rows. */
  public static RowScreen remaining(PublicationEntry publication, Consumer<String> log) {
    return publication.keepsBaseline()
        ? new RowScreen(SkippedRows.NONE, true, RowLimit.bytes(), log)
        : of(publication, log);
  }
}
