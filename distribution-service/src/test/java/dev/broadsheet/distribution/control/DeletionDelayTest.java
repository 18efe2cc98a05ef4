package dev.broadsheet.distribution.control;

import static dev.broadsheet.distribution.Scene.CATALOG;
import static dev.broadsheet.distribution.Scene.DECLARED;
import static dev.broadsheet.distribution.Scene.NOW;
import static dev.broadsheet.distribution.Scene.PUBLICATION;
import static dev.broadsheet.distribution.Scene.SUBSCRIPTION;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.broadsheet.distribution.Scene;
import dev.broadsheet.distribution.status.Statuses;
import dev.broadsheet.protocol.catalog.CatalogEntry;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.resources.SubscriptionSpec;
import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.spec.Declarations;
import dev.broadsheet.runtime.spec.Declared;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DeletionDelayTest {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final Declarations NOTHING = new Declarations(List.of(), List.of(), List.of());
  private static final UUID UID = PUBLICATION.meta().uid();

  private final Scene scene = new Scene();
  private final CatalogRules rules = started();

  @Test
  void resourceRunsOnForTheDelayAndItsNoticeSaysUntilWhen() {
    CatalogView absent = rules.next(CATALOG, NOTHING, NOW);

    assertThat(absent.withAbsences(Map.of())).isEqualTo(CATALOG);
    assertThat(statuses(absent, NOTHING).publications().get(0).getStatus().notices())
        .singleElement()
        .asString()
        .contains("At 2031-01-01T01:00:00Z it will be deleted", "broadsheet delete publication p");
    assertThat(rules.next(absent, NOTHING, NOW.plus(HOUR).minusSeconds(1))).isEqualTo(absent);

    CatalogView over = rules.next(absent, NOTHING, NOW.plus(HOUR));
    assertThat(deleting(over)).containsExactlyInAnyOrder("p", "s");
    assertThat(over.absences()).isEmpty();
  }

  @Test
  void resourceThatComesBackIsAsItWasAndHasTheWholeDelayNextTime() {
    CatalogView back = rules.next(rules.next(CATALOG, NOTHING, NOW), DECLARED, NOW.plus(HOUR));

    assertThat(back).isEqualTo(CATALOG);
    assertThat(rules.next(back, NOTHING, NOW.plus(HOUR)).absences().get(UID).deletesAt())
        .isEqualTo(NOW.plus(HOUR).plus(HOUR));
  }

  @Test
  void restartKeepsTheTimeUnlessNobodyCouldActBeforeIt() {
    CatalogView absent = rules.next(CATALOG, NOTHING, NOW);
    assertThat(started().next(absent, NOTHING, NOW.plusSeconds(600))).isEqualTo(absent);

    Instant later = NOW.plus(Duration.ofDays(2));
    CatalogRules restarted = started();
    CatalogView kept = restarted.next(absent, NOTHING, later);
    assertThat(deleting(kept)).isEmpty();
    assertThat(deleting(restarted.next(kept, NOTHING, later.plus(DeletionDelay.AFTER_START))))
        .hasSize(2);
  }

  @Test
  void delayStartsOnlyOnceEveryFileCanBeRead() {
    Declarations broken = new Declarations(List.of(), List.of(), List.of("a.yaml: broken"));
    CatalogView held = rules.next(rules.next(CATALOG, NOTHING, NOW), broken, NOW.plus(HOUR));

    assertThat(held.absences().get(UID).notice(Kind.Publication, PUBLICATION.meta()))
        .contains("cannot be read");
    assertThat(deleting(rules.next(held, NOTHING, NOW.plus(HOUR).plus(HOUR)))).isEmpty();
  }

  @Test
  void misspeltNameStartsNothingAndStopsNothing() {
    Declarations typo =
        new Declarations(
            List.of(new Declared<>("default", "q", PUBLICATION.spec(), null)),
            List.of(new Declared<>("default", "t", SUBSCRIPTION.spec(), null)),
            List.of());
    CatalogView during = rules.next(CATALOG, typo, NOW);

    assertThat(during.withAbsences(Map.of())).isEqualTo(CATALOG);
    assertThat(
            statuses(during, typo)
                .subscriptions()
                .get(1)
                .getStatus()
                .conditions()
                .get(0)
                .getMessage())
        .contains("same spec as s", "broadsheet delete subscription s");
    assertThat(rules.next(during, DECLARED, NOW.plusSeconds(60))).isEqualTo(CATALOG);

    CatalogView renamed =
        rules.next(rules.next(during, typo, NOW.plus(HOUR)), typo, NOW.plus(HOUR));
    assertThat(renamed.subscriptions()).hasSize(2);
    assertThat(deleting(renamed)).containsExactlyInAnyOrder("p", "s");
  }

  @Test
  void misspeltPublicationLeavesASubscriptionBoundSoThatItsCommandsAreHeld() {
    SubscriptionSpec misspelt =
        new ObjectMapper()
            .convertValue(
                Map.of("publication", "q", "subscriber", Map.of("secretName", "s")),
                SubscriptionSpec.class);
    List<Declared<SubscriptionSpec>> edited =
        List.of(new Declared<>("default", "s", misspelt, null));
    Declarations inOne = new Declarations(DECLARED.publications(), edited, List.of());
    Declarations inBoth =
        new Declarations(
            List.of(new Declared<>("default", "q", PUBLICATION.spec(), null)), edited, List.of());

    assertThat(rules.next(CATALOG, inOne, NOW)).isEqualTo(CATALOG);
    assertThat(
            statuses(CATALOG, inOne)
                .subscriptions()
                .get(0)
                .getStatus()
                .conditions()
                .get(0)
                .getMessage())
        .contains("spec.publication is now q", "last accepted version");
    CatalogView during = rules.next(CATALOG, inBoth, NOW);
    assertThat(during.withAbsences(Map.of())).isEqualTo(CATALOG);

    for (int pass = 0; pass < 3; pass++) {
      during = rules.next(during, inBoth, NOW.plus(HOUR));
    }
    assertThat(during.publicationOf(during.subscriptions().get(SUBSCRIPTION.meta().uid())))
        .as("a rename that was meant")
        .map(it -> it.meta().name())
        .contains("q");
  }

  @Test
  void requestEndsOnlyAResourceThatIsNotDeclaredAndCanBeTurnedIntoAbandoning() {
    Declared<PublicationSpec> declared = DECLARED.publications().get(0);
    assertThat(rules.next(CATALOG, with(List.of(declared, Declared.deletion(UID, true))), NOW))
        .isEqualTo(CATALOG);

    CatalogView deleting = rules.next(CATALOG, with(List.of(Declared.deletion(UID, false))), NOW);
    assertThat(deleting.publications().get(UID).meta())
        .isEqualTo(PUBLICATION.meta().deleted(false));

    CatalogView recreated = rules.next(deleting, DECLARED, NOW);
    assertThat(
            rules
                .next(recreated, with(List.of(declared, Declared.deletion(UID, true))), NOW)
                .publications()
                .values())
        .extracting(
            it ->
                it.meta().uid().equals(UID)
                    + " "
                    + it.meta().deleting()
                    + " "
                    + it.meta().abandoned())
        .containsExactlyInAnyOrder("true true true", "false false false");
  }

  @Test
  void hubOutlastsAMisspeltPublicationAndGoesAtOnceWithItsOwn() {
    Declarations writing =
        new Declarations(DECLARED.publications(), List.of(writer("p")), List.of());
    CatalogView catalog = new CatalogView(CATALOG.publications(), Map.of());
    for (int pass = 0; pass < 3; pass++) {
      catalog = rules.next(catalog, writing, NOW);
    }
    assertThat(catalog.publications()).hasSize(2);

    Declarations typo = new Declarations(DECLARED.publications(), List.of(writer("q")), List.of());
    catalog = rules.next(rules.next(catalog, typo, NOW), typo, NOW.plus(HOUR).plus(HOUR));
    assertThat(deleting(catalog)).isEmpty();

    Declarations deleted =
        new Declarations(
            List.of(Declared.deletion(UID, false)),
            writing.subscriptions(),
            List.of("a.yaml: broken"));
    assertThat(deleting(rules.next(rules.next(catalog, deleted, NOW), deleted, NOW)))
        .containsExactlyInAnyOrder("p", "p_hub");
  }

  @Test
  void absentSiteIsDeletedWithItsPublicationSoThatItCanSendItsLastWrites() {
    CatalogView catalog =
        new CatalogView(
            CATALOG.publications(), Map.of(SUBSCRIPTION.meta().uid(), SUBSCRIPTION.writing()));
    Declarations deleted =
        new Declarations(List.of(Declared.deletion(UID, false)), List.of(), List.of());

    CatalogView next = rules.next(rules.next(catalog, NOTHING, NOW), deleted, NOW);

    assertThat(deleting(next)).containsExactlyInAnyOrder("p", "s");
    assertThat(deleting(rules.next(CATALOG, deleted, NOW)))
        .as("one that only reads")
        .containsExactly("p");
  }

  private static Declared<SubscriptionSpec> writer(String publication) {
    return new Declared<>(
        "default",
        "s",
        new ObjectMapper()
            .convertValue(
                Map.of(
                    "publication",
                    publication,
                    "subscriber",
                    Map.of("secretName", "s"),
                    "writeBack",
                    "Queued"),
                SubscriptionSpec.class),
        null);
  }

  private static Declarations with(List<Declared<PublicationSpec>> publications) {
    return new Declarations(publications, DECLARED.subscriptions(), List.of());
  }

  private CatalogRules started() {
    return new CatalogRules(
        scene,
        publication -> 42L,
        new DeletionDelay(HOUR),
        new Recovery(scene, uid -> Optional.empty()));
  }

  private Statuses statuses(CatalogView catalog, Declarations declared) {
    return new Statuses(catalog, declared, scene, NOW, true, null, Scene.COMMANDS);
  }

  private static List<String> deleting(CatalogView catalog) {
    return Stream.of(Kind.values())
        .flatMap(kind -> catalog.entries(kind).values().stream())
        .map(CatalogEntry::meta)
        .filter(Meta::deleting)
        .map(Meta::name)
        .toList();
  }
}
