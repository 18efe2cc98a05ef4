package dev.broadsheet.distribution.control;

import static dev.broadsheet.distribution.Scene.CATALOG;
import static dev.broadsheet.distribution.Scene.PUBLICATION;
import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.distribution.Scene;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.progress.OperationRecord;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.runtime.spec.Declarations;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class CatalogOperationsTest {
  @Test
  void requestHasItsRequesterOnlyIfTheAnnotationSpeaksOfThatRequest() {
    String by = "a dba " + Requests.label("sync", "1");

    assertThat(sentences(Map.of(Requests.SYNC, "1"), by))
        .containsExactly("A sync is asked for. By a dba.");
    assertThat(sentences(Map.of(Requests.SYNC, "2"), by)).containsExactly("A sync is asked for.");
  }

  @Test
  void skippedRowsAreCountedSinceTheirNamesAreKeys() {
    assertThat(sentences(Map.of(Requests.SKIP, "a.b#secret,a.b#other"), ""))
        .containsExactly("The rows to be skipped are now 2, and were 0.");
  }

  private static List<String> sentences(Map<String, String> annotations, String by) {
    PublicationEntry asked =
        new PublicationEntry(
            PUBLICATION.meta(),
            PUBLICATION.spec(),
            null,
            Map.of(),
            Requests.ofPublication(annotations),
            null,
            Set.of());
    Declarations declared =
        new Declarations(
            List.of(Scene.DECLARED.publications().get(0).askedBy(by)), List.of(), List.of());
    return new CatalogOperations(declared, Scene.COMMANDS, Scene.NOW)
            .between(
                CATALOG,
                CATALOG.withEntries(Map.of(asked.meta().uid(), asked), CATALOG.subscriptions()))
            .stream()
            .map(OperationRecord::sentence)
            .toList();
  }
}
