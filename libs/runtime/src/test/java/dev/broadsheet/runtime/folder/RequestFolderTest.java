package dev.broadsheet.runtime.folder;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.resources.Requests;
import dev.broadsheet.resources.SubscriptionSpec;
import dev.broadsheet.runtime.spec.Declarations;
import dev.broadsheet.runtime.spec.Declared;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RequestFolderTest {
  private static final UUID UID = new UUID(1, 2);

  @TempDir Path data;
  @TempDir Path resources;

  @BeforeEach
  void prepare() throws IOException {
    Files.createDirectory(data.resolve(RequestFolder.NAME));
    declare("");
  }

  @Test
  void latestEditOfEachFieldStandsForANewReaderAndLeavesTheFileAlone() throws IOException {
    String written = Files.readString(resources.resolve("a.yaml"));
    edit(Requests.REPAIR, "1", null);
    edit(ResourceEdit.PAUSED, "true", null);
    edit(Requests.REPAIR, "2", null);
    tidy(true);

    assertThat(declared(true).spec().paused()).isTrue();
    assertThat(declared(true).requests().repair()).isEqualTo("2");
    assertThat(declared(true).requester("x")).contains("dba");
    assertThat(files()).hasSize(2);
    assertThat(resources.resolve("a.yaml")).hasContent(written);
  }

  @Test
  void usersLaterEditOfTheFieldWinsForGood() throws IOException {
    edit(ResourceEdit.PAUSED, "true", null);
    declare(", onConflict: Skip");
    assertThat(declared(true).spec().paused()).isTrue();

    declare(", paused: false");
    assertThat(declared(true).spec().paused()).isFalse();
    tidy(true);
    declare("");
    assertThat(declared(true).spec().paused()).isFalse();
  }

  @Test
  void editOutlastsAFileThatIsAwayButNotItsResource() throws IOException {
    edit(Requests.SKIP, "0A", null);
    Files.delete(resources.resolve("a.yaml"));
    tidy(true);
    declare("");
    assertThat(declared(true).requests().skip()).isEqualTo("0A");

    assertThat(declared(false).requests().skip()).isNull();
    tidy(false);
    assertThat(files()).isEmpty();
  }

  @Test
  void damagedRequestIsNamedAndKept() throws IOException {
    edit(ResourceEdit.PAUSED, "true", null);
    Files.writeString(files()[0].toPath(), "{");
    tidy(true);

    assertThat(new RequestFolder(data).read().problems())
        .singleElement()
        .asString()
        .contains(files()[0].getName());
  }

  @Test
  void deletionCountsOnlyWhileItIsFresh() throws IOException {
    DeletionRequest request = new DeletionRequest(Kind.Subscription, UID, false, "");
    try (RequestFolder.Held held = new RequestFolder(data).hold(request)) {
      assertThat(new RequestFolder(data).read().deletions()).containsExactly(request);
      Files.setLastModifiedTime(held.file(), FileTime.fromMillis(0));
      assertThat(new RequestFolder(data).read().deletions()).isEmpty();
    }
    assertThat(files()).isEmpty();
  }

  private void declare(String more) throws IOException {
    Files.writeString(
        resources.resolve("a.yaml"),
        "{apiVersion: broadsheet.dev/v1alpha1, kind: Subscription, metadata: {name: copy}, spec: {publication: p, subscriber: {secretName: s}"
            + more
            + "}}");
  }

  private void edit(String field, String value, String was) throws IOException {
    new RequestFolder(data)
        .add(
            new ResourceEdit(
                Kind.Subscription, UID, "default", "copy", field, value, was, "dba x"));
  }

  private void tidy(boolean living) {
    new RequestFolder(data)
        .tidy(any -> living, new ResourceFolder(resources).contents().documents());
  }

  private Declared<SubscriptionSpec> declared(boolean living) {
    return Declarations.of(
            new ResourceFolder(resources).contents(),
            new RequestFolder(data).read().of(any -> living))
        .subscriptions()
        .get(0);
  }

  private File[] files() {
    return data.resolve(RequestFolder.NAME).toFile().listFiles();
  }
}
