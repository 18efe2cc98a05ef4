package dev.broadsheet.apply.mapping;

import dev.broadsheet.engine.subscriber.Procedure;
import dev.broadsheet.engine.subscriber.Subscriber;
import dev.broadsheet.engine.subscriber.TableWriter;
import dev.broadsheet.model.delivery.Arguments;
import dev.broadsheet.model.delivery.Call;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.resources.SubscriptionSpec;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * Gives the publisher's tables the names, and the constant columns, that they have on the
 * subscriber.
 */
public final class Mapping {
  private final SubscriptionSpec spec;
  private final Subscriber subscriber;
  private final IdentityHashMap<Table, Mapped> layouts = new IdentityHashMap<>();

  private record Mapped(Table layout, Constants constants) {}

  public Mapping(SubscriptionSpec spec, Subscriber subscriber) {
    this.spec = spec;
    this.subscriber = subscriber;
  }

  public TableName of(TableName table) {
    return spec.target(table);
  }

  public Map<String, String> constants(TableName table) {
    return spec.constants(table);
  }

  /** The same object each time. Constant columns come last, so the others keep their indexes. */
  public Table of(Table layout) {
    return mapped(layout).layout();
  }

  /** Without the constant columns. Partitions in their table's schema move with it. */
  public Table renamed(Table layout) {
    TableName name = of(layout.name());
    return name.equals(layout.name())
        ? layout
        : layout.at(
            name,
            layout.partitions().stream()
                .map(
                    it ->
                        it.name().schema().equals(layout.name().schema())
                            ? it.named(new TableName(name.schema(), it.name().name()))
                            : it)
                .toList());
  }

  public TableDefinition of(TableDefinition definition) {
    TableName name = of(definition.name());
    List<String> constants = List.copyOf(constants(definition.name()).keySet());
    return name.equals(definition.name()) && constants.isEmpty()
        ? definition
        : definition
            .outlined(name, definition.parts().stream().map(this::of).toList())
            .keyedBy(constants);
  }

  /** It takes and gives rows of the publisher's layout. */
  public TableWriter writer(Table layout) {
    Mapped mapped = mapped(layout);
    TableWriter writer = subscriber.writer(mapped.layout());
    return mapped.constants().isEmpty()
        ? writer
        : new ConstantsWriter(mapped.layout(), mapped.constants(), writer);
  }

  /** It takes rows of the publisher's layout. */
  public Procedure procedure(Table layout, Call call) {
    Mapped mapped = mapped(layout);
    Procedure procedure = subscriber.procedure(mapped.layout(), call);
    Constants constants = mapped.constants();
    return it ->
        procedure.call(
            new Arguments(constants.addTo(it.before()), constants.addTo(it.after()), it.changed()));
  }

  private Mapped mapped(Table layout) {
    return layouts.computeIfAbsent(
        layout,
        unused -> {
          Table renamed = renamed(layout);
          Map<String, String> values = constants(layout.name());
          Constants constants =
              values.isEmpty()
                  ? Constants.NONE
                  : Constants.of(values, renamed, subscriber.schema());
          return new Mapped(constants.addTo(renamed), constants);
        });
  }
}
