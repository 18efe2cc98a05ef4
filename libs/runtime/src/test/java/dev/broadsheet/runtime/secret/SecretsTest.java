package dev.broadsheet.runtime.secret;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.broadsheet.protocol.catalog.Absence;
import dev.broadsheet.protocol.catalog.Meta;
import dev.broadsheet.protocol.catalog.PublicationEntry;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.resources.SecretRef;
import dev.broadsheet.runtime.catalog.CatalogView;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecretsTest {
  private static final SecretRef DB = new SecretRef("db");
  private static final Meta META = new Meta(UUID.randomUUID(), "default", "p", 1, false, false);
  private static final CatalogView CATALOG =
      new CatalogView(
          Map.of(
              META.uid(),
              new PublicationEntry(
                  META,
                  new PublicationSpec(
                      DB,
                      null,
                      null,
                      List.of(new PublicationSpec.Article("a", "b")),
                      PublicationSpec.Type.Transactional,
                      null,
                      null,
                      false,
                      null,
                      null,
                      null,
                      null),
                  null,
                  Map.of(),
                  Requests.NONE,
                  null,
                  Set.of())),
          Map.of());

  @TempDir Path copies;
  private JsonNode body = JsonNodeFactory.instance.objectNode().put("password", "hunter2");
  private Instant now = Instant.parse("2031-01-01T00:00:00Z");

  @Test
  void secretThatGoesByItselfStaysForTheDelayAlsoOverARestart() {
    Secret whole = lose(started());

    now = now.plusSeconds(3599);
    Secrets restarted = started();
    assertThat(restarted.of(META, DB)).isEqualTo(whole);
    assertThat(restarted.notices(META))
        .singleElement()
        .asString()
        .contains("Secret db", "2031-01-01T01:00:00Z");

    now = now.plusSeconds(1);
    assertThat(restarted.of(META, DB).body()).isNull();
    assertThat(restarted.notices(META)).isEmpty();
    assertThat(copies).isEmptyDirectory();
  }

  @Test
  void secretStaysWhileItsResourceIsAbsentOrBeingDeletedAndNoLonger() {
    Secrets secrets = started();
    Secret whole = lose(secrets);
    now = now.plus(Duration.ofDays(1));

    secrets.follow(CATALOG.withAbsences(Map.of(META.uid(), new Absence(null))));
    assertThat(secrets.of(META, DB)).isEqualTo(whole);
    assertThat(started().of(META.deleted(false), DB)).isEqualTo(whole);

    secrets.follow(CatalogView.EMPTY);
    assertThat(copies).isEmptyDirectory();
  }

  @Test
  void copyIsTheOwnersOnlyAndGoesWhenTheSecretIsBack() throws IOException {
    Secrets secrets = started();
    Secret whole = lose(secrets);
    assertThat(Files.getPosixFilePermissions(copies.resolve(META.uid().toString())))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));

    body = whole.body();
    secrets.of(META, DB);
    assertThat(copies).isEmptyDirectory();
  }

  @Test
  void anotherNameIsNeverAnsweredWithTheLastSecret() {
    Secrets secrets = started();
    lose(secrets);

    assertThat(secrets.of(META, new SecretRef("other")).body()).isNull();
  }

  private Secret lose(Secrets secrets) {
    Secret whole = secrets.of(META, DB);
    assertThat(copies).isEmptyDirectory();
    body = null;
    assertThat(secrets.of(META, DB)).isEqualTo(whole);
    return whole;
  }

  private Secrets started() {
    SecretStore store =
        new SecretStore() {
          @Override
          public boolean isLoaded() {
            return true;
          }

          @Override
          public Secret find(String namespace, SecretRef reference) {
            return new Secret(reference.secretName(), Role.PUBLISHER, body);
          }
        };
    Secrets secrets =
        new Secrets(store, Role.PUBLISHER, Duration.ofHours(1), Optional.of(copies), () -> now);
    secrets.follow(CATALOG);
    return secrets;
  }
}
