package dev.broadsheet.apply.schema;

import java.util.function.LongFunction;
import static java.util.stream.Collectors.toSet;
import dev.broadsheet.apply.stream.ApplySession;
import java.util.Objects;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import java.util.HashMap;
import java.util.Optional;
import java.util.function.Consumer;
import dev.broadsheet.apply.definition.ValuesInDoubt;
import java.util.List;
import java.util.Set;
import dev.broadsheet.model.table.Column;
import java.util.Map;
import dev.broadsheet.apply.definition.Scope;
/**
 * Decides whether a change that the subscriber has refused may be waiting for a definition.
 *
 * <p>Capture finds a new definition up to a second after the first row that needs it. So a refusal
 * counts only once the commands have been read ahead to where capture next looked, and the table
 * has been loosened for whatever it found.
 */
public final class Refusals {
  private final ApplySession session;
  private final DefinedTables defined;
  private final KnownTables known;
  private final Carrier carrier;
  private final PartitionRows partitions;
  private final Consumer<TableName> resynchronize;
  private final Map<TableName, TableDefinition> loosenedFor = new HashMap<>();
  private final Map<TableName, TableDefinition> readAhead = new HashMap<>();
  private long readThrough = -1;
  private long offset;

  /** Ends a session's commands, which go on from its last commit once this has been dealt with. */
  public static final class DefinitionNeeded extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient TableName table;
    private final boolean refused;

    private DefinitionNeeded(TableName table, boolean refused) {
      super(null, null, false, false);
      this.table = table;
      this.refused = refused;
    }
  }

  /**
   * What comes after some command.
   *
   * @param all whether the definitions are those of every article
   * @param offset up to which they account for the commands
   */
  public record Ahead(List<TableDefinition> definitions, boolean all, long offset) {}

  public Refusals(
      ApplySession session, DefinedTables defined, KnownTables known, Carrier carrier, PartitionRows partitions, Consumer<TableName> resynchronize) {
    this.session = session;
    this.defined = defined;
    this.known = known;
    this.carrier = carrier;
    this.partitions = partitions;
    this.resynchronize = resynchronize;
  }

  /** Takes the offset of the frame that is being applied. */
  public void at(long frame) {
    offset = frame;
  }

  /** To be called for each definition among the commands, which may be older than one read ahead. */
  public void passed(TableName table) {
    Optional.ofNullable(readAhead.get(table)).filter(any -> offset <= readThrough).ifPresent(defined::expect);
  }

  /** Whether a definition may still explain why a change to a table is refused. */
  public boolean mayPass(TableName table) {
    DefinedTable stored = defined.of(table);
    return (stored.latest().isPresent() || known.knowsAllArticles())
        && (offset > readThrough || (stored.upcoming() != null && (!isLoosened(stored) || carrier.follows(table))));
  }

  public DefinitionNeeded refused(TableName table) {
    return new DefinitionNeeded(table, true);
  }

  /** Throws unless a table has been loosened for a definition that is newer than this frame. */
  void requireNewer(TableName table) {
    DefinedTable stored = defined.of(table);
    if (offset > readThrough || (stored.upcoming() != null && !isLoosened(stored))) {
      throw new DefinitionNeeded(table, false);
    }
  }

  /**
   * Loosens the table, and commits. If it has changed and that does not help, it is resynchronised.
   *
   * @param reader reads ahead from an offset
   */
  public void answer(DefinitionNeeded need, LongFunction<Ahead> reader) {
    TableName table = need.table;
    session.rollback();
    if (offset > readThrough) {
      Ahead ahead = reader.apply(offset);
      readThrough = Math.max(offset, ahead.offset());
      readAhead.clear();
      ahead.definitions().stream().filter(it -> session.lifecycle().handles(it.name())).forEach(it -> readAhead.put(it.name(), it));
      readAhead.values().forEach(defined::expect);
      if (ahead.all() && need.refused && known.owns(table) && ahead.definitions().stream().noneMatch(it -> it.name().equals(table))) {
        // It has been dropped or renamed.
        resynchronize.accept(table);
      }
    }
    TableDefinition upcoming = defined.of(table).upcoming();
    carrier.inTransaction(
        () -> {
          if (upcoming != null && known.owns(table) && session.lifecycle().tables().need(table).isEmpty()) {
            loosen(upcoming, need.refused);
          }
        });
    Optional.ofNullable(upcoming).ifPresent(it -> loosenedFor.put(table, it));
  }

  private void loosen(TableDefinition upcoming, boolean refused) {
    TableName table = upcoming.name();
    boolean whole = carrier.follows(table);
    if (ValuesInDoubt.between(defined.of(table).carried(), upcoming.elements())
        || (whole && (defined.family(table).size() > 1 || Schemas.isDividedOtherwise(defined.of(table), upcoming)))) {
      resynchronize.accept(table);
      return;
    }
    Set<String> travelling = known.find(table).stream().flatMap(it -> it.columns().stream()).map(Column::name).collect(toSet());
    boolean moved = partitions.setAsideGone(upcoming);
    boolean changed =
        carrier.pass(
            upcoming,
            whole,
            pass ->
                pass.run(
                    Scope.LOOSEN,
                    carrier.steps(table, whole, step -> !(step.kind().isColumn() && travelling.contains(step.element().name())), any -> false)));
    if (refused && whole && !moved && !changed) {
      resynchronize.accept(table);
    }
  }

  private boolean isLoosened(DefinedTable table) {
    return Objects.equals(table.upcoming(), loosenedFor.get(table.name()));
  }
}
