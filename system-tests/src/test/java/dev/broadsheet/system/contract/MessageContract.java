package dev.broadsheet.system.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Capability;
import dev.broadsheet.system.harness.Inbox;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.TestEngine;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Changes as JSON in a topic. */
public abstract class MessageContract extends Contract {
  protected MessageContract(TestEngine engine) {
    super(engine);
  }

  @Test
  void copyAndThenEachChangeComeWithAllTheirDigits() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, big bigint, d decimal(38, 10), v varchar(20))",
        "INSERT INTO t VALUES (1, 9007199254740993, 1234567890123456789012345678.0123456789, 'a\"b')");
    engine.logOldRows(publisher, "t");
    String topic = "changes." + pipeline.name();
    Replica replica =
        pipeline
            .article("t", Map.of("oldValues", true))
            .messages(topic)
            .set("mappings", List.of(Map.of("schema", engine.schema(), "toSchema", "other")))
            .save()
            .awaitReady();
    Inbox inbox = Inbox.of(pipeline.kafka(), topic);

    int count = 2;
    for (String statement :
        List.of(
            "INSERT INTO t VALUES (2, 1, NULL, 'x')",
            "UPDATE t SET v = 'y' WHERE id = 2",
            "DELETE FROM t WHERE id = 2")) {
      publisher.run(statement);
      inbox.await(++count);
    }

    boolean old = engine.has(Capability.EVERY_CHANGE);
    assertThat(inbox.awaitGists(5))
        .containsExactly(
            "TRUNCATE {}",
            "SNAPSHOT {'key':{'id':1},'values':{'id':1,'big':'9007199254740993','d':'1234567890123456789012345678.0123456789','v':'a\\'b'}}",
            "INSERT {'key':{'id':2},'values':{'id':2,'big':'1','d':null,'v':'x'}}",
            "UPDATE {'key':{'id':2},'values':{'id':2,'big':'1','d':null,'v':'y'},"
                + (old
                    ? "'changed':['v'],'old':{'id':2,'big':'1','d':null,'v':'x'}}"
                    : "'changed':['big','d','v']}"),
            "DELETE {'key':{'id':2},'old':"
                + (old ? "{'id':2,'big':'1','d':null,'v':'y'}}" : "{'id':2}}"));
    assertThat(inbox.all())
        .allSatisfy(
            it ->
                assertThat(it.path("schema").asText() + "." + it.path("table").asText())
                    .isEqualTo("other.t"));
    assertThat(inbox.all().stream().map(it -> it.path("position").asText()).toList()).isSorted();

    assertThat(replica.check("validate", "1").path("message").asText())
        .contains("cannot be compared");
    replica.annotate("reinitialize", "1");
    assertThat(inbox.await(7).subList(5, 7))
        .extracting(it -> it.path("operation").asText())
        .containsExactly("TRUNCATE", "SNAPSHOT");
  }

  @Test
  void changeOfColumnsIsOneEntryInTheHistory() {
    publisher.run("CREATE TABLE t (id int PRIMARY KEY)");
    String topic = "changes." + pipeline.name();
    Replica replica = pipeline.tables("t").messages(topic).save().awaitReady();

    publisher.run("ALTER TABLE t ADD v int", "INSERT INTO t VALUES (1, 1)");

    Await.until(
        () ->
            assertThat(stack.api().operations(Kind.Subscription, "default", replica.name()))
                .filteredOn(it -> it.path("type").asText().equals("SchemaChanged"))
                .extracting(it -> it.path("message").asText())
                .containsExactly(
                    "The publisher has changed " + engine.schema() + ".t: added column v."));
  }

  @Test
  void debeziumsEventHasTheValuesThatAnUpdateLeftAloneAndItsTopicsCannotBeChanged() {
    boolean sqlServer = engine.schema().equals("dbo");
    String large = sqlServer ? "varchar(max)" : "text";
    String body = new BigInteger(30_000, new Random(1)).toString(36);
    publisher.run(
        "CREATE TABLE t (id int, k int, n int, v varchar(9), w int, body %1$s, blank %1$s, d int DEFAULT 1, PRIMARY KEY (k, id))"
            .formatted(large),
        "INSERT INTO t (id, k, w, body, d) VALUES (1, 1, 1, '" + body + "', NULL)");
    Replica tables = pipeline.tables("t").subscribe(subscriber);
    // A copy from before capture keeps whole rows may be made again, in the place of the update.
    Await.until(
        () ->
            assertThat(
                    pipeline
                        .kafka()
                        .topics(pipeline.topic("commands").replace(".commands.", ".snapshot.")))
                .isEmpty());
    String prefix = "changes." + pipeline.name();
    Replica replica =
        pipeline
            .messages("")
            .set("messages", Map.of("topic", prefix, "format", "Debezium", "database", "db"))
            .save()
            .awaitReady();

    publisher.run("UPDATE t SET w = 2");

    String topic = prefix + (sqlServer ? ".db.dbo.t" : ".public.t");
    Await.until(
        () ->
            assertThat(pipeline.kafka().read(topic))
                .extracting(it -> new String(it.value(), UTF_8))
                .last()
                .asString()
                .contains(
                    "'after':{'id':1,'k':1,'n':null,'v':null,'w':2,'body':'%s','blank':null,'d':null}"
                        .replace('\'', '"')
                        .formatted(body),
                    "\"op\":\"u\""));
    tables.awaitSame();
    replica.set("messages", Map.of("topic", prefix)).save();
    assertThat(replica.awaitReason("InvalidSpec").message())
        .contains("began with format: Debezium");
  }
}
