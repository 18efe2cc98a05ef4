package dev.broadsheet.runtime.secret;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.broadsheet.engine.connection.Endpoint;
import dev.broadsheet.resources.SecretRef;
import dev.broadsheet.runtime.folder.ResourceFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.yaml.snakeyaml.Yaml;

class SecretReferencesTest {
  /** With the keys that CloudNativePG writes, and as a store of passwords alone might. */
  private static final String LENDERS =
      """
      app: {metadata: {labels: {broadsheet.dev/role: publisher}}, stringData: {host: pg-rw, port: '5432', dbname: app, user: app, username: app,
        password: hunter2, pgpass: 'pg-rw:5432:app:app:hunter2', uri: 'postgresql://app:hunter2@pg-rw.shop:5432/app'}}
      vault: {metadata: {annotations: {broadsheet.dev/addresses: 'db.example.com:5433, sql01'}}, data: {DB_USER: bWU=, DB_PW: aHVudGVyMg==},
        stringData: {SMTP_HOST: mail.example.com}}
      bare: {stringData: {password: hunter2}}
      theirs: {metadata: {labels: {broadsheet.dev/role: subscriber}}, stringData: {host: a.b, password: hunter2}}
      """;

  @TempDir Path folder;

  @Test
  void wholeSecretLendsAllThatIsLackingAndItsServiceIsInItsOwnNamespace() {
    assertThat(inCluster("secretRef: app, database: other").endpoint())
        .extracting(
            Endpoint::host,
            Endpoint::port,
            Endpoint::database,
            Endpoint::username,
            Endpoint::password)
        .containsExactly("pg-rw.shop.svc", 5432, "other", "app", "hunter2");
  }

  @Test
  void passwordGoesToAnAddressThatItsOwnerHasListed() {
    assertThat(
            inCluster(
                    "host: db.example.com, port: '5433', database: d, username.secretRef: vault, password.secretRef: vault/DB_PW")
                .endpoint())
        .extracting(Endpoint::username, Endpoint::password)
        .containsExactly("me", "hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "secretRef: app, host: elsewhere.example.com | has not allowed",
        "secretRef: app, host: pg-rw | has not allowed",
        "secretRef: app, port: '6000' | has not allowed",
        "host.secretRef: app, port.secretRef: app, password.secretRef: vault/DB_PW | has not allowed",
        "host: sql01, port: '7', password.secretRef: vault/DB_PW | has not allowed",
        "host: a.b, password.secretRef: bare | has not allowed",
        "host: a.b, password.secretRef: app/uri | has not allowed",
        "secretRef: app, database.secretRef: app/password | may hold a password",
        "secretRef: app, username.secretRef: app/pgpass | may hold a password",
        "secretRef: theirs | may not be used for a publisher",
        "secretRef: nowhere | its namespace lacks",
        "secretRef: app, password.secretRef: app/pw | has no such key",
        "password: a, password.secretRef: app | twice",
        "host: a.b, password.env: PATH | only in a folder",
        "host: a.b, password.file: /etc/hostname | only in a folder"
      })
  void nothingElseGetsThePassword(String keys, String said) {
    assertThatThrownBy(() -> inCluster(keys).endpoint())
        .hasMessageContaining(said)
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @CsvSource({
    "instance, other",
    "authentication, kerberos",
    "authentication, entra-password",
    "host, mail.example.com"
  })
  void noOtherInstanceDirectoryOrHostOfTheLendersGetsIt(String key, String value) {
    JsonNode lenders = new ObjectMapper().valueToTree(new Yaml().load(LENDERS));
    SecretReferences references =
        new SecretReferences(
            Role.PUBLISHER,
            new SecretReferences.Surroundings(
                "shop", null, name -> Optional.of(lenders.get(name))));
    Map<String, String> keys =
        new HashMap<>(
            Map.of(
                "host",
                "sql01",
                "username",
                "me@example.org",
                "password.secretRef",
                "vault/DB_PW"));
    keys.put(key, value);

    assertThatThrownBy(() -> references.follow(keys, List.of()))
        .hasMessageContaining("has not allowed");
  }

  static Stream<byte[]> asPeopleSaveIt() {
    return Stream.of(
        " pä ss".getBytes(UTF_8),
        " pä ss\n".getBytes(UTF_8),
        "\uFEFF pä ss\r\n".getBytes(UTF_8),
        "\uFEFF pä ss\r\n".getBytes(UTF_16LE));
  }

  @ParameterizedTest
  @MethodSource("asPeopleSaveIt")
  void inAFolderAKeyComesFromAFileOrAVariableAndANewValueMakesAnotherSecret(byte[] saved)
      throws IOException {
    Files.writeString(
        folder.resolve("a.yaml"),
        "kind: Secret\nmetadata: {name: db}\nstringData:\n  {type: postgresql, host: h, username: u, database.env: PATH,\n   password.file: password}");
    assertThatThrownBy(() -> inFolder().endpoint())
        .hasMessageContaining(
            "a.yaml:5: The Secret db names a file in password.file that cannot be read");

    Files.write(folder.resolve("password"), saved);
    Secret first = inFolder();
    assertThat(first.endpoint().password()).isEqualTo(" pä ss");
    assertThat(first.endpoint().database()).isEqualTo(System.getenv("PATH"));
    assertThat(inFolder()).isEqualTo(first);
    Files.writeString(folder.resolve("password"), "next");
    assertThat(inFolder()).isNotEqualTo(first);
  }

  private Secret inFolder() {
    return Secret.in(
        new ResourceFolder(folder).contents(), "default", new SecretRef("db"), Role.PUBLISHER);
  }

  private static Secret inCluster(String keys) {
    JsonNode all =
        new ObjectMapper()
            .valueToTree(
                new Yaml().load(LENDERS + "db: {stringData: {type: postgresql, " + keys + "}}"));
    return Secret.inCluster(
        "shop", new SecretRef("db"), Role.PUBLISHER, name -> Optional.ofNullable(all.get(name)));
  }
}
