package dev.broadsheet.sqlserver.subscriber;

import dev.broadsheet.jdbc.Generated;
import dev.broadsheet.jdbc.ProcedureFaults;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.change.RowText;
import dev.broadsheet.model.delivery.Arguments;
import dev.broadsheet.model.delivery.Call;
import dev.broadsheet.model.engine.Procedure;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.Column;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.sqlserver.catalog.Platform;
import dev.broadsheet.sqlserver.catalog.Shape;
import dev.broadsheet.sqlserver.session.OwnSchema;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sql;
import dev.broadsheet.sqlserver.session.SqlFaults;
import dev.broadsheet.sqlserver.type.SqlType;
import dev.broadsheet.sqlserver.type.ValueParser;
import dev.broadsheet.sqlserver.type.Variants;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A procedure that is called for one kind of change. The server would cut a value to fit its
 * parameter, so their types are checked first.
 */
final class SqlServerProcedure implements Procedure {
  private static final int NATIVE_NO_ROW = 20_598;
  private static final String PARAMETERS =
      """
      SELECT coalesce(TYPE_NAME(system_type_id), TYPE_NAME(user_type_id)), TYPE_NAME(user_type_id), max_length, precision, scale, system_type_id
      FROM sys.all_parameters WHERE object_id = OBJECT_ID(?) AND parameter_id > 0 ORDER BY parameter_id
      """;

  /**
   * After a commit or a rollback a new transaction would start by itself, and nothing else would
   * tell.
   */
  private static final String GUARDED =
      OwnSchema.IN_TRANSACTION
          + "DECLARE @open bigint = CURRENT_TRANSACTION_ID(); %s; SELECT CASE WHEN @open = CURRENT_TRANSACTION_ID() AND @depth = @@TRANCOUNT THEN 1 ELSE 0 END";

  private final Session session;
  private final Table layout;
  private final Call call;
  private final TableName name;
  private final List<Call.Parameter> parameters;
  private final List<SqlType> types;
  private final ProcedureFaults faults;
  private final boolean foreign;

  SqlServerProcedure(Session session, Table layout, Call call) {
    this.session = session;
    this.layout = layout;
    this.call = call;
    this.foreign = !layout.engine().equals(Shape.ENGINE);
    this.name =
        call.procedure() == null
            ? generate(session, Target.find(session, layout), call)
            : ForeignTables.name(call.procedure());
    this.parameters = call.parameters(layout);
    this.faults = new ProcedureFaults(name, layout, call);
    this.types = session.query(PARAMETERS, SqlServerProcedure::type, Sql.name(name));
    check();
  }

  @Override
  public void call(Arguments arguments) {
    StringBuilder declarations = new StringBuilder();
    StringJoiner passed = new StringJoiner(", ");
    List<Object> declared = new ArrayList<>();
    List<Object> values = new ArrayList<>();
    for (int i = 0; i < parameters.size(); i++) {
      Object value =
          parse(arguments.row(parameters.get(i)), parameters.get(i).column(), types.get(i));
      if (value instanceof Variants.Value variant) {
        declarations.append("DECLARE @v" + i + " sql_variant = " + variant.sql() + "; ");
        declared.add(variant.content());
        passed.add("@v" + i);
      } else {
        passed.add(value == null ? "NULL" : "?");
        Stream.ofNullable(value).forEach(values::add);
      }
    }
    if (call.hasBitmap()) {
      passed.add("?");
      values.add(arguments.bitmap(layout));
    }
    declared.addAll(values);
    run(declarations + "EXEC " + Sql.name(name) + " " + passed, declared.toArray());
  }

  private void run(String sql, Object[] values) {
    try {
      if (session.perform(GUARDED.formatted(sql), values) != 1) {
        String cause =
            "The subscriber's procedure "
                + name
                + " ended the transaction that it was called in, or left one of its own open.";
        throw new Fault(
                Fault.Severity.FINAL,
                "ProcedureEndedTransaction",
                cause,
                cause,
                "Take that out of it. " + Remedies.RESYNCHRONIZE)
            .exception();
      }
    } catch (ReplicationException e) {
      int number = SqlFaults.number(e);
      throw number == NATIVE_NO_ROW || number == ProcedureText.NO_ROW ? faults.noRow(e) : e;
    }
  }

  private @Nullable Object parse(Row row, int column, SqlType type) {
    byte[] value = row.get(column);
    try {
      return value == null ? null : new ValueParser(type, foreign).parse(value);
    } catch (ValueParser.Unfit e) {
      throw RowText.uncarriable(layout, row, column, String.valueOf(e.getMessage())).exception(e);
    }
  }

  private void check() {
    if (types.size() != faults.arity()) {
      throw session.test("OBJECT_ID(?) IS NULL", Sql.name(name))
          ? faults.missing()
          : faults.miscounted();
    }
    String collation = Platform.of(session).collation();
    for (int i = 0; i < types.size(); i++) {
      SqlType type = types.get(i);
      // The bitmap's last byte is unused where the columns are a multiple of eight.
      boolean fits =
          i == parameters.size()
              ? type.kind() == TypeKind.BINARY
                  && (type.isLarge() || 8 * type.size() >= layout.columns().size())
              : holds(type, layout.columns().get(parameters.get(i).column()), collation);
      if (!fits) {
        throw faults.narrow(i, type.bare());
      }
    }
  }

  private boolean holds(SqlType type, Column column, String collation) {
    SqlType wanted = Target.typeFor(layout, column);
    return foreign
        ? ForeignTypes.accepts(type, column.type())
        : type.holds(wanted) && (!type.hasCodePage() || wanted.sharesCodePage(session, collation));
  }

  /** An alias goes by its base type. The CLR types share one base, and go by their own names. */
  private static SqlType type(ResultSet row) throws SQLException {
    SqlType type =
        SqlType.of(
            row.getString(row.getInt(6) == 240 ? 2 : 1),
            row.getInt(3),
            row.getInt(4),
            row.getInt(5),
            null);
    return row.getInt(6) == 240 && !type.isSupported()
        ? new SqlType("varbinary", SqlType.MAX, 0)
        : type;
  }

  private static TableName generate(Session session, Target target, Call call) {
    ProcedureText text = new ProcedureText(session, target, call);
    String name = Sql.name(text.name());
    String wanted = Generated.signed(target.shape().name(), "CREATE " + text.text());
    boolean missing = session.test("OBJECT_ID(?) IS NULL", name);
    boolean outdated =
        !missing
            && Generated.isOutdated(
                text.name(),
                session.text("SELECT coalesce(OBJECT_DEFINITION(OBJECT_ID(?)), N'')", name),
                target.shape().name(),
                wanted);
    if (outdated) {
      session.execute("DROP PROCEDURE " + name);
    }
    if (missing || outdated) {
      session.execute(wanted);
    }
    return text.name();
  }
}
