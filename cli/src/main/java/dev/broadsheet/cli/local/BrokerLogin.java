package dev.broadsheet.cli.local;

import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.security.scram.ScramCredential;
import org.apache.kafka.common.security.scram.ScramCredentialCallback;
import org.apache.kafka.common.security.scram.ScramLoginModule;
import org.apache.kafka.common.security.scram.internals.ScramFormatter;
import org.apache.kafka.common.security.scram.internals.ScramMechanism;
import org.jspecify.annotations.Nullable;

/**
 * The one login of the embedded broker, on its listener for clients and on its controller's. The
 * password is new for each run, and reaches the processes through their environment.
 *
 * <p>The services use SCRAM, under which the broker has to prove that it knows the password too. So
 * a process that takes the port while the broker is down is sent neither the password nor any rows.
 * Other clients may also use PLAIN.
 */
public record BrokerLogin(String password) {
  /** Where the broker's own process finds the password. */
  static final String VARIABLE = "BROADSHEET_BROKER_PASSWORD";

  private static final String USER = "broadsheet";
  private static final ScramMechanism SCRAM = ScramMechanism.SCRAM_SHA_512;

  /** The settings of a client. */
  Map<String, String> client() {
    return Map.of(
        "security.protocol", "SASL_PLAINTEXT",
        "sasl.mechanism", SCRAM.mechanismName(),
        "sasl.jaas.config", jaas());
  }

  /** Makes both listeners of a lone node's settings ask for this login. */
  Properties require(Properties settings) {
    settings.setProperty(
        "listener.security.protocol.map", "PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:SASL_PLAINTEXT");
    settings.setProperty("inter.broker.listener.name", "PLAINTEXT");
    settings.setProperty("sasl.enabled.mechanisms", SCRAM.mechanismName() + ",PLAIN");
    settings.setProperty("sasl.mechanism.inter.broker.protocol", SCRAM.mechanismName());
    settings.setProperty("sasl.mechanism.controller.protocol", SCRAM.mechanismName());
    for (String listener : List.of("listener.name.plaintext.", "listener.name.controller.")) {
      String scram = listener + SCRAM.mechanismName().toLowerCase(Locale.ROOT);
      settings.setProperty(scram + ".sasl.jaas.config", jaas());
      settings.setProperty(
          scram + ".sasl.server.callback.handler.class", Credentials.class.getName());
      settings.setProperty(
          listener + "plain.sasl.jaas.config",
          PlainLoginModule.class.getName() + " required user_" + USER + "=\"" + password + "\";");
    }
    return settings;
  }

  private String jaas() {
    return ScramLoginModule.class.getName()
        + " required username=\""
        + USER
        + "\" password=\""
        + password
        + "\";";
  }

  @Override
  public String toString() {
    return USER;
  }

  /**
   * Gives the broker this run's credential. Kafka would look in its metadata, which the controller
   * cannot read before it has logged in, and which would keep an earlier run's password.
   */
  public static final class Credentials implements AuthenticateCallbackHandler {
    private @Nullable ScramCredential credential;

    @Override
    public void configure(
        Map<String, ?> configs, String mechanism, List<AppConfigurationEntry> jaas) {
      String password = String.valueOf(jaas.get(0).getOptions().get("password"));
      try {
        credential = new ScramFormatter(SCRAM).generateCredential(password, SCRAM.minIterations());
      } catch (NoSuchAlgorithmException e) {
        throw new IllegalStateException(e);
      }
    }

    @Override
    public void handle(Callback[] callbacks) {
      boolean known = false;
      for (Callback callback : callbacks) {
        if (callback instanceof NameCallback name) {
          known = USER.equals(name.getDefaultName());
        } else if (known && callback instanceof ScramCredentialCallback wanted) {
          wanted.scramCredential(credential);
        }
      }
    }

    @Override
    public void close() {}
  }
}
