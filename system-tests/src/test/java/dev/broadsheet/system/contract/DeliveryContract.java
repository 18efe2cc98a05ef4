package dev.broadsheet.system.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.harness.Capability;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.TestEngine;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Procedures, and updates as a delete and an insert. */
public abstract class DeliveryContract extends Contract {
  protected DeliveryContract(TestEngine engine) {
    super(engine);
  }

  @Test
  void everyStyleKeepsItsTableRightAlsoWhenItsColumnsChange() {
    List<String> styles = List.of("call", "scall", "mcall", "xcall", "split");
    for (String style : styles) {
      publisher.run(
          "CREATE TABLE by_"
              + style
              + " (a int NOT NULL, b varchar(5) NOT NULL, c3 int, c4 int, c5 int, c6 "
              + engine.money()
              + ", big "
              + engine.largeText()
              + ", c8 int, c9 date, PRIMARY KEY (b, a))");
      pipeline.also(
          "by_" + style,
          Map.of(
              "delivery",
              Map.of(
                  "insert",
                  "CALL",
                  "update",
                  style,
                  "delete",
                  style.equals("xcall") ? "XCALL" : "CALL")));
    }
    publisher.run(
        "CREATE TABLE numbered (id "
            + engine.identity()
            + " PRIMARY KEY, n int, twice "
            + engine.computed("n * 2")
            + ")");
    Replica replica =
        pipeline
            .also("numbered", Map.of("delivery", Map.of("insert", "CALL", "update", "SCALL")))
            .subscribe(subscriber);

    inEach(
        styles,
        "INSERT INTO %s VALUES (1, 'x', 3, 4, 5, 6.25, "
            + engine.repeated('q', 900_000)
            + ", 8, '2031-03-30'), (2, 'y', 3, 4, 5, 6, 'it''s', 8, NULL), (3, 'z', 3, 4, 5, 6, NULL, 8, NULL)");
    publisher.run("INSERT INTO numbered (n) VALUES (1), (2)");
    replica.awaitSame();
    inEach(
        styles,
        "UPDATE %s SET c9 = NULL, c8 = 80 WHERE a = 1",
        "UPDATE %s SET a = 20, c3 = NULL WHERE a = 2",
        "DELETE FROM %s WHERE a = 3");
    publisher.run("UPDATE numbered SET n = 5 WHERE id = 2");
    replica.awaitSame();

    publisher.run("ALTER TABLE by_scall ADD more int", "UPDATE by_scall SET more = 1");
    replica.awaitRows("SELECT more FROM by_scall", "1", "1").awaitReady();
    publisher.run("UPDATE by_scall SET more = 2");
    replica.awaitSame();

    subscriber.run("DELETE FROM by_call WHERE a = 20");
    publisher.run("DELETE FROM by_call WHERE a = 20");
    assertThat(replica.awaitReason("RowNotFound").message())
        .contains("b = y")
        .containsIgnoringCase("sp_MSdel_" + engine.schema() + "by_call");
  }

  @Test
  void usersProceduresGetEveryChangeInOrderWithNativeArguments() {
    engine.require(Capability.EVERY_CHANGE);
    String log = "INSERT INTO " + engine.schema() + ".calls (what, p1, p2, p3, p4, p5, p6) VALUES ";
    String bits = engine.schema().equals("dbo") ? "CAST(@m AS int)" : "get_byte(m, 0)";
    String six = "@c1 int, @c2 int, @c3 int, @c4 int, @c5 int, ";
    subscriber.run(
        "CREATE TABLE calls (n "
            + engine.identity()
            + ", what varchar(9), p1 int, p2 int, p3 int, p4 int, p5 int, p6 int)",
        engine.procedure(
            "ins", "@c1 int, @c2 int, @c3 int", log + "('ins', @c1, @c2, @c3, 0, 0, 0)"),
        engine.procedure(
            "masked",
            "@c1 int, @c2 int, @c3 int, @pkc2 int, @pkc1 int, @m bitmap",
            log + "('masked', @c1, @c2, @c3, @pkc2, @pkc1, " + bits + ")"),
        engine.procedure("whole", six + "@c6 int", log + "('whole', @c1, @c2, @c3, @c4, @c5, @c6)"),
        engine.procedure("gone", "@c1 smallint, @c2 int, @c3 int", "RETURN"));
    for (String syntax : List.of("scall", "mcall", "xcall")) {
      publisher.run(
          "CREATE TABLE "
              + syntax
              + " (a int NOT NULL, b int NOT NULL, v int, PRIMARY KEY (b, a))");
      engine.logOldRows(publisher, syntax);
      String in = " " + engine.schema() + ".";
      pipeline.also(
          syntax,
          Map.of(
              "delivery",
              Map.of(
                  "insert",
                  "CALL" + in + "ins",
                  "update",
                  syntax + in + (syntax.equals("xcall") ? "whole" : "masked"),
                  "delete",
                  "XCALL" + in + "gone")));
    }
    Replica replica = pipeline.subscribe(subscriber);

    publisher.transaction(
        "INSERT INTO scall VALUES (1, 2, 3)",
        "UPDATE scall SET v = 4",
        "UPDATE scall SET v = NULL",
        "INSERT INTO mcall VALUES (1, 2, 3)",
        "UPDATE mcall SET v = 4",
        "INSERT INTO xcall VALUES (1, 2, 3)",
        "UPDATE xcall SET v = 4");
    publisher.run("DELETE FROM xcall");
    assertThat(replica.awaitReason("ProcedureMismatch").message())
        .contains("smallint for parameter 1");
    subscriber.run("DROP PROCEDURE gone");
    replica.annotate("retry", "1").awaitReason("ProcedureNotFound");
    subscriber.run(
        engine.procedure(
            "gone", "@c1 int, @c2 int, @c3 int", log + "('gone', @c1, @c2, @c3, 0, 0, 0)"));
    replica.annotate("retry", "2").awaitRows("SELECT count(*) FROM calls", "8");

    // The key is (b, a), and comes in the columns' order.
    assertThat(subscriber.rows("SELECT what, p1, p2, p3, p4, p5, p6 FROM calls ORDER BY n"))
        .containsExactly(
            "ins,1,2,3,0,0,0",
            "masked,null,null,4,1,2,4",
            "masked,null,null,null,1,2,4",
            "ins,1,2,3,0,0,0",
            "masked,1,2,4,1,2,4",
            "ins,1,2,3,0,0,0",
            "whole,1,2,3,1,2,4",
            "gone,1,2,4,0,0,0");
    assertThat(subscriber.rows("SELECT * FROM scall")).isEmpty();
  }

  @Test
  void procedureThatIsThereIsCalledUnchangedAndASplitUpdateMakesANewRow() {
    publisher.run(
        "CREATE TABLE t (id int PRIMARY KEY, v int)", "INSERT INTO t VALUES (1, 1), (2, 2)");
    subscriber.run(
        "CREATE TABLE t (id int PRIMARY KEY, v int, own varchar(9))",
        engine.procedure(
            "\"sp_MSins_" + engine.schema() + "t\"",
            "@c1 int, @c2 int",
            "INSERT INTO " + engine.schema() + ".t VALUES (@c1, @c2, 'theirs')"));
    Replica replica =
        pipeline
            .article("t", Map.of("delivery", Map.of("insert", "CALL", "update", "SPLIT")))
            .subscribe(subscriber);
    subscriber.run("UPDATE t SET own = 'kept'");

    publisher.run("UPDATE t SET v = 10 WHERE id = 1");

    replica.awaitRows("SELECT * FROM t", "1,10,theirs", "2,2,kept");
  }

  private void inEach(List<String> styles, String... statements) {
    publisher.transaction(
        styles.stream()
            .flatMap(style -> Stream.of(statements).map(it -> it.formatted("by_" + style)))
            .toArray(String[]::new));
  }
}
