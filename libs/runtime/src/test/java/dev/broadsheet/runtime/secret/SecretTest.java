package dev.broadsheet.runtime.secret;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.broadsheet.engine.connection.Endpoint;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecretTest {
  private final ObjectNode body = new ObjectMapper().createObjectNode();
  private final ObjectNode text =
      body.putObject("stringData")
          .put("type", "postgresql")
          .put("host", "db.example.com")
          .put("database", "sales")
          .put("username", "me")
          .put("password", "hunter2");

  @Test
  void tlsIsVerifiedUnlessSaidOtherwiseAndNothingPrintsThePassword() {
    assertThat(secret().endpoint().tls()).isEqualTo(Endpoint.Tls.VERIFY);
    assertThat(secret() + " " + secret().endpoint()).doesNotContain("hunter2");
  }

  @Test
  void dataIsDecodedAndStringDataWins() {
    body.putObject("data").put("port", "NTQzMw==").put("password", "b3RoZXI=");

    assertThat(secret().endpoint().port()).isEqualTo(5433);
    assertThat(secret().endpoint().password()).isEqualTo("hunter2");
  }

  @ParameterizedTest
  @CsvSource({
    "host, db:5432, under its own key",
    "host, 'a,b', one name",
    "host, db/x?socketFactory=evil, one name",
    "host, CHANGE-ME, still has CHANGE-ME for its host",
    "username, CHANGE-ME, Fill it in",
    "port, 70000, 1 to 65535",
    "tls, yes, 'verify, unverified or none'",
    "database, '', has no database",
    "sslmode, disable, 'password, tls, ca.crt'",
    "hunter2, '', unknown key."
  })
  void badValueIsRefusedWithItsRemedy(String key, String value, String expected) {
    text.put(key, value);

    assertThatThrownBy(() -> secret().endpoint())
        .hasMessageContaining(expected)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void labelLimitsItsRole() {
    body.putObject("metadata").putObject("labels").put("broadsheet.dev/role", "subscriber");

    assertThatThrownBy(() -> secret().endpoint())
        .hasMessageContaining("may not be used for a publisher");
    assertThat(new Secret("db", Role.SUBSCRIBER, body).endpoint().database()).isEqualTo("sales");
  }

  private Secret secret() {
    return new Secret("db", Role.PUBLISHER, body);
  }
}
