package dev.broadsheet.postgres.subscriber;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.broadsheet.engine.subscriber.Procedure;
import dev.broadsheet.jdbc.Generated;
import dev.broadsheet.jdbc.ProcedureFaults;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.delivery.Arguments;
import dev.broadsheet.model.delivery.Call;
import dev.broadsheet.model.delivery.KeyOrder;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.table.ColumnType;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.model.table.TypeKind;
import dev.broadsheet.postgres.catalog.ColumnTypes;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sql;
import dev.broadsheet.postgres.session.SqlFaults;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A procedure or function that is called for one kind of change. */
final class PostgresProcedure implements Procedure {
  private static final int MOST_PARAMETERS = 100;
  private static final String NO_DATA_FOUND = "P0002";
  private static final String ROUTINES =
      """
      SELECT p.oid::regprocedure::text, p.prokind = 'p', p.prosrc, ARRAY(SELECT unnest(p.proargtypes)::bigint),
             ARRAY(SELECT format_type(a.type, -1) FROM unnest(p.proargtypes) WITH ORDINALITY AS a(type, n) ORDER BY a.n),
        ARRAY(SELECT a.name FROM unnest(p.proargnames, p.proargmodes) WITH ORDINALITY AS a(name, mode, n)
          WHERE coalesce(a.mode, 'i') IN ('i', 'b', 'v') ORDER BY a.n)
      FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
      WHERE n.nspname = ?::text AND p.proname = ?::text AND p.prokind IN ('p', 'f')
      """;

  private final Session session;
  private final Table layout;
  private final Call call;
  private final List<Call.Parameter> parameters;
  private final ProcedureFaults faults;
  private final Consumer<List<Row>> counters;
  private final String sql;

  private record Routine(
      String signature,
      boolean procedure,
      String body,
      List<ColumnType> types,
      List<String> names) {}

  /** Takes the subscriber's table, which only a procedure without a name needs. */
  PostgresProcedure(Session session, Table layout, Call call, Supplier<Target> table) {
    this.session = session;
    this.layout = layout;
    this.call = call;
    if (call.parameters(layout, KeyOrder.COLUMNS).size() + (call.hasBitmap() ? 1 : 0)
        > MOST_PARAMETERS) {
      throw Reason.InvalidArticle.fault(
              "A procedure for "
                  + call.syntax()
                  + " of "
                  + layout.name()
                  + " would need more than PostgreSQL's "
                  + MOST_PARAMETERS
                  + " parameters.",
              "Take that out of the article's delivery, or publish fewer columns.")
          .exception();
    }
    TableName name = call.procedure();
    if (name == null) {
      Target target = table.get();
      name = generate(target);
      this.counters = new Counters(session, target)::pass;
    } else {
      this.counters = rows -> {};
    }
    this.faults = new ProcedureFaults(name, layout, call);
    Routine routine = fitting(routines(name));
    String text =
        session.encoding().holdsAnyBytes() ? "convert_from(?, 'SQL_ASCII')" : "CAST(? AS text)";
    this.parameters = call.parameters(layout, order(routine));
    this.sql =
        "SET LOCAL search_path TO DEFAULT; "
            + (routine.procedure() ? "CALL " : "SELECT ")
            + Sql.name(name)
            + routine.types().stream()
                .map(
                    it ->
                        "CAST("
                            + (it.kind() == TypeKind.BINARY ? "?" : text)
                            + " AS "
                            + it.declaration()
                            + ")")
                .collect(joining(", ", "(", "); SET LOCAL search_path = ''"));
  }

  @Override
  public void call(Arguments arguments) {
    List<@Nullable Object> values = new ArrayList<>();
    for (Call.Parameter parameter : parameters) {
      byte[] value = arguments.row(parameter).get(parameter.column());
      values.add(
          value == null
                  || session.encoding().holdsAnyBytes()
                  || layout.columns().get(parameter.column()).type().kind() == TypeKind.BINARY
              ? value
              : new String(value, UTF_8));
    }
    if (call.hasBitmap()) {
      values.add(arguments.bitmap(layout));
    }
    try {
      session.perform(sql, values.toArray());
    } catch (ReplicationException e) {
      throw SqlFaults.state(e).equals(NO_DATA_FOUND) ? faults.noRow(e) : e;
    }
    if (call.operation() != Call.Operation.DELETE) {
      counters.accept(List.of(arguments.after()));
    }
  }

  private TableName generate(Target target) {
    TableName table = target.article().name();
    String full = call.generatedName(table);
    TableName name =
        new TableName(
            table.schema(),
            ForeignTables.name(full).equals(full)
                ? full
                : ForeignTables.name(
                    call.generatedName(new TableName(Generated.digest(full), table.name()))));
    List<Routine> existing = routines(name);
    List<String> names = existing.size() == 1 ? existing.get(0).names() : List.of();
    ProcedureText text = new ProcedureText(target, call, KeyOrder.replacing(call, layout, names));
    boolean outdated =
        existing.size() == 1
            && Generated.isOutdated(name, existing.get(0).body(), table, text.body());
    if (outdated) {
      session.execute("DROP ROUTINE " + existing.get(0).signature());
    }
    if (outdated || existing.isEmpty()) {
      session.execute(text.create(name));
    }
    return name;
  }

  private Routine fitting(List<Routine> routines) {
    if (routines.isEmpty()) {
      throw faults.missing();
    }
    List<Routine> counted =
        routines.stream().filter(it -> it.types().size() == faults.arity()).toList();
    return counted.stream()
        .filter(it -> firstUnfit(it, order(it)).isEmpty())
        .findFirst()
        .orElseThrow(
            () -> {
              if (counted.isEmpty()) {
                return faults.miscounted();
              }
              int unfit = firstUnfit(counted.get(0), order(counted.get(0))).orElseThrow();
              return faults.narrow(unfit, counted.get(0).types().get(unfit).declaration());
            });
  }

  private KeyOrder order(Routine routine) {
    return KeyOrder.declared(
            call,
            layout,
            routine.names(),
            Generated.isMarked(routine.body()),
            order -> firstUnfit(routine, order).isEmpty())
        .orElseThrow(() -> faults.unknownKeyOrder(""));
  }

  /** A parameter has no length or precision, so it is only its type that can be wrong. */
  private OptionalInt firstUnfit(Routine routine, KeyOrder order) {
    List<Call.Parameter> passed = call.parameters(layout, order);
    return IntStream.range(0, faults.arity())
        .filter(
            i -> {
              ColumnType type = routine.types().get(i);
              if (i == passed.size()) {
                return type.kind() != TypeKind.BINARY;
              }
              ColumnType column = layout.columns().get(passed.get(i).column()).type();
              return !type.holds(column)
                  && !(type.kind() == TypeKind.TEXT && column.kind() != TypeKind.BINARY)
                  && !session.test(
                      "format_type(to_regtype(?), -1) = ?",
                      column.declaration(),
                      type.declaration());
            })
        .findFirst();
  }

  private List<Routine> routines(TableName name) {
    return session.query(
        ROUTINES,
        row -> {
          Long[] oids = (Long[]) row.getArray(4).getArray();
          String[] names = (String[]) row.getArray(5).getArray();
          return new Routine(
              row.getString(1),
              row.getBoolean(2),
              row.getString(3),
              IntStream.range(0, oids.length)
                  .mapToObj(i -> ColumnTypes.of(oids[i], -1, names[i]))
                  .toList(),
              List.of((String[]) row.getArray(6).getArray()));
        },
        name.schema(),
        name.name());
  }
}
