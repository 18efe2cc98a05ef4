package dev.broadsheet.distribution.control;

import static dev.broadsheet.distribution.Scene.CATALOG;
import static dev.broadsheet.distribution.Scene.DECLARED;
import static dev.broadsheet.distribution.Scene.NOW;
import static dev.broadsheet.distribution.Scene.PUBLICATION;
import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.distribution.Scene;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.protocol.catalog.Expiry;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.protocol.catalog.SnapshotOrder;
import dev.broadsheet.protocol.catalog.SubscriptionEntry;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.protocol.progress.Report;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.resources.SecretRef;
import dev.broadsheet.resources.SubscriptionSpec;
import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.spec.Declarations;
import dev.broadsheet.runtime.spec.Declared;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class CatalogRulesTest {
  private static final Declarations NOTHING = new Declarations(List.of(), List.of(), List.of());
  private static final Duration DELAY = Duration.ofSeconds(3);
  private static final UUID UID = PUBLICATION.meta().uid();

  private final Scene scene = new Scene();
  private final CatalogRules rules =
      new CatalogRules(
          scene,
          publication -> 42L,
          new DeletionDelay(DELAY),
          new Recovery(scene, uid -> Optional.empty()));
  private final Retention retention =
      new Retention(scene, Duration.ofHours(72), (publication, offset) -> Optional.of(NOW));

  @Test
  void resourceThatCannotBeReadIsNeverDeleted() {
    Declarations brokenFile = new Declarations(List.of(), List.of(), List.of("a.yaml: broken"));
    Fault fault = Reason.UnknownField.fault("", "");
    Declarations badSpecs =
        new Declarations(
            List.of(new Declared<>("default", "p", null, fault)),
            List.of(new Declared<>("default", "s", null, fault)),
            List.of());

    for (Declarations declared : List.of(brokenFile, badSpecs)) {
      assertThat(
              rules
                  .next(rules.next(CATALOG, declared, NOW), declared, NOW.plusSeconds(999))
                  .withAbsences(Map.of()))
          .isEqualTo(CATALOG);
    }
  }

  @Test
  void deletedPublicationStaysUntilCaptureHasCleanedUpAndItsNameIsFreeAtOnce() {
    CatalogView deleting = rules.next(rules.next(CATALOG, NOTHING, NOW), NOTHING, NOW.plus(DELAY));

    CatalogView recreated = rules.next(deleting, DECLARED, NOW.plusSeconds(60));
    assertThat(recreated.publications()).hasSize(2);
    assertThat(recreated.publications().get(UID).meta().deleting()).isTrue();

    scene.say(Agent.CAPTURE, Report.Activity.REMOVED, null, null);
    assertThat(rules.next(recreated, DECLARED, NOW.plusSeconds(61)).publications())
        .hasSize(1)
        .doesNotContainKey(UID);
  }

  @Test
  void snapshotStandsAndPinsTrimmingUntilTheSubscriberIsPastIt() {
    assertThat(retention.neededFrom(CATALOG, PUBLICATION)).as("before it has reported").isZero();

    scene.say(Agent.APPLY, Report.Activity.INITIALIZING, null, Scene.at(7, 0, true));
    CatalogView ordered = rules.next(CATALOG, DECLARED, NOW);
    assertThat(ordered.publications().get(UID).snapshot().commandsOffset()).isEqualTo(42L);
    assertThat(rules.next(ordered, DECLARED, NOW.plusSeconds(999)))
        .as("while apply is down")
        .isEqualTo(ordered);

    scene.say(Agent.APPLY, Report.Activity.RUNNING, null, Scene.at(50, 0, false));
    assertThat(retention.neededFrom(ordered, ordered.publications().get(UID))).isZero();
    assertThat(rules.next(ordered, DECLARED, NOW)).isEqualTo(CATALOG);
    assertThat(retention.neededFrom(CATALOG, PUBLICATION)).isEqualTo(50);
  }

  @Test
  void clustersResourceIsAdmittedUnderItsOwnUidOnlyWhileItsFinalizerGuardsIt() {
    for (Declared.Stage stage : Declared.Stage.values()) {
      assertThat(
              rules
                  .next(CatalogView.EMPTY, stored(7, stage, PUBLICATION.spec()), NOW)
                  .publications()
                  .values())
          .extracting(PublicationEntry::meta)
          .isEqualTo(
              stage == Declared.Stage.GUARDED
                  ? List.of(PUBLICATION.meta().atGeneration(7))
                  : List.of());
    }
  }

  @Test
  void watchThatIsBehindTakesNoEditOrDeletionBack() {
    PublicationSpec edited =
        new PublicationSpec(
            new SecretRef("other"),
            null,
            null,
            PUBLICATION.spec().articles(),
            PublicationSpec.Type.Transactional,
            null,
            null,
            false,
            null,
            null,
            null,
            null);
    Declarations stale = stored(1, Declared.Stage.GUARDED, PUBLICATION.spec());
    CatalogView after = rules.next(CATALOG, stored(2, Declared.Stage.GUARDED, edited), NOW);
    assertThat(rules.next(after, stale, NOW).publications().get(UID).spec()).isEqualTo(edited);

    CatalogView deleting = rules.next(after, stored(3, Declared.Stage.DELETING, edited), NOW);
    assertThat(rules.next(deleting, stale, NOW).publications().values())
        .extracting(PublicationEntry::meta)
        .containsExactly(new Meta(UID, "default", "p", 3, true, false));
  }

  @Test
  void subscriberThatBringsItsRowsHasAScheduledPublicationRunAtOnce() {
    PublicationSpec nightly =
        new PublicationSpec(
            new SecretRef("s"),
            null,
            null,
            PUBLICATION.spec().articles(),
            null,
            "0 3 * * *",
            null,
            false,
            null,
            null,
            null,
            null);
    SubscriptionSpec adopting =
        new SubscriptionSpec(
            "p",
            new SecretRef("s"),
            SubscriptionSpec.Initialize.None,
            null,
            null,
            true,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            null,
            null);
    Declarations declared =
        new Declarations(
            List.of(new Declared<>("default", "p", nightly, null)),
            List.of(new Declared<>("default", "s", adopting, null)),
            List.of());
    scene.say(Agent.DISTRIBUTION, Report.Activity.RUNNING, null, Scene.at(1, 60, false));

    CatalogView next =
        rules.next(
            new CatalogView(
                Map.of(
                    UID,
                    new PublicationEntry(
                        PUBLICATION.meta(),
                        nightly,
                        null,
                        Map.of(),
                        Requests.NONE,
                        null,
                        Set.of())),
                Map.of()),
            declared,
            NOW);

    assertThat(next.publications().get(UID).dueAfter(NOW.minusSeconds(60)))
        .isBefore(NOW.plusSeconds(1));
    assertThat(next.subscriptions().values())
        .extracting(SubscriptionEntry::publication)
        .containsOnlyNulls();
  }

  @Test
  void scheduledSubscriptionIsBehindOnlyFromTheRunThatItMisses() {
    UUID uid = Scene.SUBSCRIPTION.meta().uid();
    CatalogView monthly =
        with(
            new SubscriptionSpec(
                "p",
                new SecretRef("s"),
                null,
                null,
                null,
                false,
                null,
                null,
                null,
                "0 0 20 * *",
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null,
                null));

    assertThat(
            retention
                .expire(monthly, NOW.plus(Duration.ofDays(19)))
                .subscriptions()
                .get(uid)
                .expiry()
                .at())
        .isNull();
    assertThat(
            retention
                .expire(monthly, NOW.plus(Duration.ofDays(23)))
                .subscriptions()
                .get(uid)
                .expiry()
                .passed())
        .isTrue();
  }

  @Test
  void silentSiteHoldsUpNeitherASnapshotsEndNorADeletion() {
    SubscriptionSpec pulled = Scene.spec(Map.of("site", "shop"));
    Declarations withoutIt = new Declarations(DECLARED.publications(), List.of(), List.of());
    CatalogView standing =
        new CatalogView(
            Map.of(
                UID,
                new PublicationEntry(
                    PUBLICATION.meta(),
                    PUBLICATION.spec(),
                    new SnapshotOrder("s", 0, null, 0, false, false, List.of(), null),
                    Map.of(),
                    Requests.NONE,
                    null,
                    Set.of())),
            with(pulled).subscriptions());

    CatalogView next = rules.next(standing, withoutIt, NOW);
    assertThat(next.publications().get(UID).snapshot()).isNull();
    next =
        rules.next(rules.next(next, withoutIt, NOW.plusSeconds(5)), withoutIt, NOW.plusSeconds(6));
    assertThat(next.subscriptions()).hasSize(1);
    assertThat(
            rules
                .next(next, withoutIt, NOW.plusSeconds(7).plus(CatalogRules.SITE_TIMEOUT))
                .subscriptions())
        .isEmpty();
  }

  @Test
  void silentSiteThatWritesIsWaitedForUntilItIsAbandoned() {
    SubscriptionSpec pulled = Scene.spec(Map.of("site", "shop", "writeBack", "Queued"));
    Declarations withoutIt = new Declarations(DECLARED.publications(), List.of(), List.of());
    for (boolean abandoned : List.of(false, true)) {
      Meta meta = Scene.SUBSCRIPTION.meta().deleted(abandoned);
      CatalogView catalog =
          new CatalogView(
              CATALOG.publications(),
              Map.of(
                  meta.uid(),
                  new SubscriptionEntry(
                          meta, pulled, UID, 0, null, Requests.NONE, Expiry.NONE, false)
                      .writing()));

      CatalogView next =
          rules.next(rules.next(catalog, withoutIt, NOW), withoutIt, NOW.plus(Duration.ofDays(1)));

      assertThat(next.subscriptions()).hasSize(abandoned ? 0 : 1);
    }
  }

  private static CatalogView with(SubscriptionSpec spec) {
    Meta meta = Scene.SUBSCRIPTION.meta();
    return new CatalogView(
        CATALOG.publications(),
        Map.of(
            meta.uid(),
            new SubscriptionEntry(meta, spec, UID, 0, null, Requests.NONE, Expiry.NONE, false)));
  }

  private static Declarations stored(long generation, Declared.Stage stage, PublicationSpec spec) {
    return new Declarations(
        List.of(
            new Declared<>(
                "default", "p", spec, null, new Declared.Stored(UID, generation, stage))),
        DECLARED.subscriptions(),
        List.of());
  }

  @Test
  void catalogIsAnotherInstallationsOnlyWhileItHoldsItsResources() {
    assertThat(CATALOG.writtenBy("a").isForeignTo("b")).isTrue();
    assertThat(CATALOG.writtenBy("a").isForeignTo("a")).isFalse();
    assertThat(CatalogView.EMPTY.writtenBy("a").isForeignTo("b")).isFalse();
  }
}
