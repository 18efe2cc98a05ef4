package dev.broadsheet.system.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.broadsheet.engine.subscriber.Bookmark;
import dev.broadsheet.engine.subscriber.RowSet;
import dev.broadsheet.engine.subscriber.Subscriber;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.runtime.secret.Role;
import dev.broadsheet.runtime.secret.Secret;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.TestEngine;
import java.time.Instant;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An engine's subscriber by itself, where the order of events can be fixed exactly. */
public abstract class SubscriberContract {
  private final UUID publication = UUID.randomUUID();
  private final UUID subscription = UUID.randomUUID();
  private final TestEngine engine;
  private Database database;

  protected SubscriberContract(TestEngine engine) {
    this.engine = engine;
  }

  @BeforeEach
  void createDatabase() {
    database = engine.newSubscriber();
  }

  /** Scenario 19. */
  @Test
  void staleApplierIsFenced() {
    try (Subscriber stale = subscriber();
        Subscriber owner = subscriber()) {
      stale.claim(publication);
      stale.commit(bookmark(1));

      assertThat(owner.claim(publication)).contains(bookmark(1));

      assertThatThrownBy(() -> stale.commit(bookmark(2))).isInstanceOf(ReplicationException.class);
      assertThat(database.number("SELECT command FROM broadsheet.position")).isEqualTo(1);
      owner.commit(bookmark(3));
      assertThat(database.rows("SELECT epoch, command FROM broadsheet.position"))
          .containsExactly("2,3");
    }
  }

  @Test
  void applierWhoseSessionSurvivesIsFencedByTheEpoch() {
    database.run("CREATE TABLE t (id int)", "INSERT INTO t VALUES (1)");
    try (Subscriber stale = subscriber()) {
      stale.claim(publication);
      database.run("UPDATE broadsheet.position SET epoch = epoch + 1");
      stale.schema().clear(new TableName(engine.schema(), "t"), RowSet.ALL);

      assertThatThrownBy(() -> stale.commit(bookmark(1))).hasMessageStartingWith("Fenced");
    }
    assertThat(database.rows("SELECT id FROM t")).containsExactly("1");
  }

  @Test
  void positionFromALaterFormatIsRefused() {
    try (Subscriber first = subscriber();
        Subscriber second = subscriber()) {
      first.claim(publication);
      database.run("UPDATE broadsheet.position SET format = 99");

      assertThatThrownBy(() -> second.claim(publication)).hasMessageContaining("format version 99");
    }
  }

  private Subscriber subscriber() {
    Secret secret = database.asSecret(Role.SUBSCRIBER);
    return secret.engine().subscriber(secret.endpoint(), subscription, blockers -> {});
  }

  private Bookmark bookmark(long command) {
    return new Bookmark(
        publication,
        command,
        command,
        new Position("P" + command),
        command,
        Instant.ofEpochSecond(command),
        "{}");
  }
}
