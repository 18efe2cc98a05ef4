package dev.broadsheet.distribution.control;

import static dev.broadsheet.distribution.Scene.CATALOG;
import static dev.broadsheet.distribution.Scene.DECLARED;
import static dev.broadsheet.distribution.Scene.NOW;
import static dev.broadsheet.distribution.Scene.PUBLICATION;
import static dev.broadsheet.distribution.Scene.SUBSCRIPTION;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.broadsheet.distribution.Scene;
import dev.broadsheet.distribution.status.Statuses;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.protocol.progress.Report;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.resources.SubscriptionSpec;
import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.spec.Declarations;
import dev.broadsheet.runtime.spec.Declared;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecoveryTest {
  private static final UUID P = PUBLICATION.meta().uid();
  private static final UUID S = SUBSCRIPTION.meta().uid();
  private static final String LATER = "{\"format\": 2, \"value\": {}}";

  private final Scene scene = new Scene();
  private final Recovery recovery =
      new Recovery(scene, uid -> Optional.of("p").filter(unused -> uid.equals(P)));
  private final CatalogRules rules =
      new CatalogRules(scene, publication -> 42L, new DeletionDelay(Duration.ZERO), recovery);
  private final List<ConsumerRecord<byte[], byte[]>> topic = new ArrayList<>();

  @BeforeEach
  void store() {
    CATALOG.writtenBy("folder").store(CatalogView.EMPTY, this::append);
    scene.say(Agent.APPLY, Report.Activity.RUNNING, null, Scene.at(7, 0, false));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "garbage",
        "7",
        "{}",
        "{\"format\": 1}",
        "{\"format\": 1, \"value\": null}",
        "{\"format\": 1, \"value\": {}}",
        "{\"format\": 1, \"value\": {\"meta\": {}}}"
      })
  void damagedRecordMarksOnlyItsResourceAndIsWrittenAgain(String value) {
    for (String key :
        List.of(
            "publication/" + P, "installation", "publication/no-uid", "absence/no-uid", "other")) {
      append(key, value);
    }

    assertThat(read().unreadable()).containsOnlyKeys(P);
    assertThat(read().withUnreadable(Map.of())).isEqualTo(CATALOG.writtenBy("folder"));
    assertThat(control(DECLARED)).isEqualTo(CATALOG.writtenBy("folder"));
  }

  @Test
  void entriesThatKafkaHasCompactedAwayAreMadeAnewUnderTheirUids() {
    topic.clear();
    List.of("publication/" + P, "subscription/" + S, "installation")
        .forEach(key -> append(key, "garbage"));
    assertThat(read().has(P) && read().has(S)).isTrue();
    assertThat(read().isForeignTo("folder")).isFalse();

    CatalogView healed = control(DECLARED);

    assertThat(healed.unreadable()).isEmpty();
    assertThat(healed.publications()).isEqualTo(CATALOG.publications());
    assertThat(healed.subscriptions())
        .containsExactly(Map.entry(S, SUBSCRIPTION.boundTo(P, 7, new Position("1"))));
  }

  @Test
  void recordThatNeverWasAResourcesIsRemovedAndHoldsNothingUp() {
    List.of("publication/", "subscription/")
        .forEach(kind -> append(kind + UUID.randomUUID(), "garbage"));
    append("subscription/" + P, "garbage");

    assertThat(control(DECLARED)).isEqualTo(CATALOG.writtenBy("folder"));
  }

  @Test
  void publicationWhoseFileIsAwayTooKeepsItsRecordAndItsSubscription() {
    compactTo("publication/" + P, "garbage");

    CatalogView waiting = control(new Declarations(List.of(), DECLARED.subscriptions(), List.of()));
    assertThat(waiting.unreadable()).containsOnlyKeys(P);
    assertThat(waiting.subscriptions()).isEqualTo(CATALOG.subscriptions());

    assertThat(control(DECLARED)).isEqualTo(CATALOG.writtenBy("folder"));
  }

  @Test
  void subscriptionThatMayBeEitherOfTwoWaitsWithItsCommandsHeldUntilItIsAbandoned() {
    compactTo("subscription/" + S, "garbage");
    List<Declared<SubscriptionSpec>> two =
        List.of(
            DECLARED.subscriptions().get(0),
            new Declared<>("default", "t", SUBSCRIPTION.spec(), null));
    Declarations declared = new Declarations(DECLARED.publications(), two, List.of());

    CatalogView waiting = control(declared);
    assertThat(waiting.subscriptions()).isEmpty();
    assertThat(recovery.mayHaveUnidentifiedReader(waiting, declared, PUBLICATION.meta())).isTrue();
    assertThat(
            recovery.mayHaveUnidentifiedReader(
                waiting, declared, new Meta(P, "default", "other", 1, false, false)))
        .isFalse();
    assertThat(
            new Statuses(waiting, declared, scene, NOW, true, null, Scene.COMMANDS).subscriptions())
        .hasSize(3)
        .allSatisfy(
            it ->
                assertThat(it.getStatus().conditions().get(0).getMessage())
                    .contains("is damaged", "delete subscription " + S + " --abandon"));

    CatalogView anew =
        control(
            new Declarations(
                DECLARED.publications(),
                List.of(two.get(0), two.get(1), Declared.deletion(S, true)),
                List.of()));
    assertThat(anew.has(S)).isFalse();
    assertThat(anew.subscriptions()).hasSize(2);
  }

  @Test
  void subscriptionIsKnownByTheNameInItsReportsAndNoOtherGetsItsPlace() {
    compactTo("subscription/" + S, "garbage");
    scene.say(
        new Report(
            Agent.APPLY,
            S,
            1,
            NOW,
            Report.Activity.RUNNING,
            NOW,
            null,
            null,
            null,
            List.of(),
            Scene.at(7, 0, false),
            null,
            "default/s",
            null,
            null));
    Declared<SubscriptionSpec> added = new Declared<>("default", "t", SUBSCRIPTION.spec(), null);

    CatalogView away =
        control(new Declarations(DECLARED.publications(), List.of(added), List.of()));
    assertThat(away.subscriptions()).hasSize(1).doesNotContainKey(S);
    assertThat(away.unreadable()).containsOnlyKeys(S);

    CatalogView back =
        control(
            new Declarations(
                DECLARED.publications(),
                List.of(added, DECLARED.subscriptions().get(0)),
                List.of()));
    assertThat(back.subscriptions().get(S).meta()).isEqualTo(SUBSCRIPTION.meta());
  }

  @Test
  void subscriptionThatBroughtItsRowsAndHasNotBegunIsGivenNoOtherStart() {
    compactTo("subscription/" + S, "garbage");
    scene.say(Agent.APPLY, Report.Activity.PAUSED, null, null);
    SubscriptionSpec held =
        new ObjectMapper()
            .convertValue(
                Map.of(
                    "publication",
                    "p",
                    "subscriber",
                    Map.of("secretName", "s"),
                    "initialize",
                    "None"),
                SubscriptionSpec.class);

    CatalogView next =
        control(
            new Declarations(
                DECLARED.publications(),
                List.of(new Declared<>("default", "s", held, null)),
                List.of()));

    assertThat(next.subscriptions()).isEmpty();
    assertThat(next.unreadable()).containsOnlyKeys(S);
  }

  @Test
  void clustersResourceIsKnownByItsUid() {
    compactTo("subscription/" + S, "garbage");
    UUID other = UUID.randomUUID();
    List<Declared<SubscriptionSpec>> objects =
        Stream.of(S, other)
            .map(
                uid ->
                    new Declared<>(
                        "default",
                        "" + uid,
                        SUBSCRIPTION.spec(),
                        null,
                        new Declared.Stored(uid, 4, Declared.Stage.GUARDED)))
            .toList();

    CatalogView healed = control(new Declarations(DECLARED.publications(), objects, List.of()));

    assertThat(healed.subscriptions()).containsOnlyKeys(S, other);
    assertThat(healed.subscriptions().get(S).commandsOffset()).isEqualTo(7);
  }

  @Test
  void laterReleasesRecordStaysUntilItsResourceIsEdited() {
    append("publication/" + P, LATER);
    int records = topic.size();

    control(DECLARED);
    CatalogView kept = control(new Declarations(List.of(), DECLARED.subscriptions(), List.of()));
    assertThat(kept.unreadable().get(P).fault().reason()).isEqualTo("UnknownFormat");
    assertThat(kept.publications()).isEqualTo(CATALOG.publications());
    assertThat(topic.subList(records, topic.size()))
        .noneMatch(it -> new String(it.key(), UTF_8).startsWith("publication/"));

    Requests retry = Requests.of(Map.of(Requests.RETRY, "1"));
    assertThat(
            control(
                    new Declarations(
                        List.of(
                            new Declared<>(
                                "default", "p", PUBLICATION.spec(), null, null, retry, "")),
                        DECLARED.subscriptions(),
                        List.of()))
                .unreadable())
        .isEmpty();
  }

  /** One pass of a controller, and the catalog as it then reads. */
  private CatalogView control(Declarations declared) {
    CatalogView before = read();
    rules.next(before, declared, NOW).writtenBy("folder").store(before, this::append);
    return read();
  }

  private CatalogView read() {
    return CatalogView.EMPTY.with(topic);
  }

  private void compactTo(String key, String value) {
    topic.removeIf(it -> new String(it.key(), UTF_8).equals(key));
    append(key, value);
  }

  private void append(String key, String value) {
    append(key.getBytes(UTF_8), value.getBytes(UTF_8));
  }

  private void append(byte[] key, byte[] value) {
    topic.add(new ConsumerRecord<>("catalog", 0, topic.size(), key, value));
  }
}
