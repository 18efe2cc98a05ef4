package dev.broadsheet.system.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.jdbc.Generated;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.system.contract.Contract;
import dev.broadsheet.system.harness.Replica;
import dev.broadsheet.system.harness.TestEngine;
import dev.broadsheet.system.postgres.Postgres;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** Procedures for a key whose index has its columns in another order than its table. */
class KeyOrderIT {
  @Nested
  class ToSqlServer extends Tests {
    ToSqlServer() {
      super(SqlServer.CDC);
    }

    @Override
    String parameters(String procedure) {
      return "SELECT SUBSTRING(name, 2, 9) FROM sys.all_parameters WHERE object_id = OBJECT_ID('"
          + procedure
          + "') ORDER BY parameter_id";
    }

    @Override
    String released(String body) {
      return Generated.signed(
          TABLE,
          "CREATE PROCEDURE [dbo].[sp_MSdel_dbot]\n  @pkc1 int,\n  @pkc2 int\nAS BEGIN\n  "
              + body
              + ";");
    }
  }

  @Nested
  class ToPostgres extends Tests {
    ToPostgres() {
      super(Postgres.ENGINE);
    }

    @BeforeEach
    void createSchema() {
      subscriber.run("CREATE SCHEMA dbo");
    }

    @Override
    String parameters(String procedure) {
      return "SELECT unnest(proargnames) FROM pg_proc WHERE proname = '" + procedure + "'";
    }

    @Override
    String released(String body) {
      return "CREATE PROCEDURE "
          + DELETE
          + " (pkc1 integer, pkc2 integer) LANGUAGE plpgsql AS $$"
          + Generated.signed(TABLE, "\nBEGIN\n  " + body.replace("@", "") + ";")
          + "$$";
    }
  }

  abstract static class Tests extends Contract {
    static final TableName TABLE = new TableName("dbo", "t");
    static final String DELETE = "dbo.\"sp_MSdel_dbot\"";

    private static final String COLUMNS = " (a int NOT NULL, b int NOT NULL, PRIMARY KEY (b, a))";
    private static final String BY_NUMBER = "DELETE FROM dbo.t WHERE b = @pkc1 AND a = @pkc2";

    private final TestEngine target;

    Tests(TestEngine target) {
      super(SqlServer.CDC);
      this.target = target;
    }

    /** A query for the names of a procedure's parameters. */
    abstract String parameters(String procedure);

    /** A procedure as the first release generated it, with its key in the index's order. */
    abstract String released(String body);

    @BeforeEach
    void createTable() {
      subscriber = target == engine ? subscriber : target.newSubscriber();
      publisher.run("CREATE TABLE t" + COLUMNS, "INSERT INTO t VALUES (1, 2), (2, 1)");
    }

    @Test
    void generatedProcedureHasTheNativeOrderAndNames() {
      deleteOneRow("CALL").awaitRows("SELECT a, b FROM dbo.t", "2,1");

      assertThat(subscriber.rows(parameters("sp_MSdel_dbot"))).containsExactly("pkc2", "pkc1");
    }

    @Test
    void adoptedNativeProcedureDeletesTheRightRow() {
      define(target.procedure(DELETE, "@pkc2 int, @pkc1 int", BY_NUMBER));

      deleteOneRow("CALL").awaitRows("SELECT a, b FROM dbo.t", "2,1");
    }

    @Test
    void procedureOfTheFirstReleaseKeepsItsOrderWhenItIsGeneratedAgain() {
      define(released(BY_NUMBER + " AND 1 = 0"));

      deleteOneRow("CALL").awaitRows("SELECT a, b FROM dbo.t", "2,1");

      assertThat(subscriber.rows(parameters("sp_MSdel_dbot"))).containsExactly("pkc1", "pkc2");
    }

    @Test
    void editedProcedureOfTheFirstReleaseIsCalledInItsOwnOrder() {
      define(released(BY_NUMBER).replace("DELETE FROM dbo.t", "UPDATE dbo.t SET a = a + 10"));

      deleteOneRow("CALL").awaitRows("SELECT a, b FROM dbo.t", "2,1", "11,2");
    }

    @Test
    void ownProcedureThatCouldHaveEitherOrderIsNotCalledUntilItsNamesTell() {
      define(target.procedure("dbo.gone", "@pkc1 int, @pkc2 int", BY_NUMBER));

      Replica replica = deleteOneRow("CALL dbo.gone");

      assertThat(replica.awaitReason("ProcedureMismatch").message())
          .contains("dbo.gone", "pkc2 for a, ", "pkc1 for b");
      assertThat(subscriber.rows("SELECT a FROM dbo.t")).hasSize(2);
      subscriber.run(
          "DROP PROCEDURE dbo.gone",
          target.procedure(
              "dbo.gone",
              "@old_b int, @old_a int",
              "DELETE FROM dbo.t WHERE b = @old_b AND a = @old_a"));
      replica.annotate("retry", "1").awaitRows("SELECT a, b FROM dbo.t", "2,1");
    }

    private void define(String procedure) {
      subscriber.run("CREATE TABLE dbo.t" + COLUMNS, procedure);
    }

    private Replica deleteOneRow(String style) {
      Replica replica =
          pipeline.article("t", Map.of("delivery", Map.of("delete", style))).subscribe(subscriber);
      publisher.run("DELETE FROM t WHERE a = 1");
      return replica;
    }
  }
}
