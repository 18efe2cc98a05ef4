package dev.broadsheet.engine.naming;

import dev.broadsheet.engine.publisher.DefinitionSource;
import dev.broadsheet.engine.publisher.Snapshot;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.plan.ArticleNames;
import dev.broadsheet.model.table.Element;
import dev.broadsheet.model.table.Span;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import java.math.BigInteger;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** Gives a renamed table the name that it is published under, in all that comes from it. */
final class Aliases {
  private final ArticleNames names;
  private final IdentityHashMap<Table, Table> published = new IdentityHashMap<>();

  Aliases(ArticleNames names) {
    this.names = names;
  }

  /** The same object each time. */
  Table of(Table layout) {
    return !names.renamed().containsKey(layout.name())
        ? layout
        : published.computeIfAbsent(
            layout, it -> it.at(names.published(it.name()), it.partitions()));
  }

  TableDefinition of(TableDefinition table) {
    TableDefinition named =
        table.standsAlone() ? table : table.named(names.published(table.name()));
    return named.withElements(
        named.elements().stream()
            .map(
                it ->
                    it.kind() == Element.Kind.PARENT
                        ? it.named(names.published(it.qualifiedName()))
                        : it)
            .toList());
  }

  ChangeSink before(ChangeSink sink) {
    return names.renamed().isEmpty()
        ? sink
        : new ChangeSink() {
          @Override
          public void begin(Transaction transaction) {
            sink.begin(transaction);
          }

          @Override
          public void change(Change change) {
            sink.change(change.to(of(change.table())));
          }

          @Override
          public void omitted() {
            sink.omitted();
          }

          @Override
          public void describe(Table layout) {
            sink.describe(of(layout));
          }

          @Override
          public void commit() {
            sink.commit();
          }
        };
  }

  DefinitionSource of(DefinitionSource source) {
    return names.renamed().isEmpty()
        ? source
        : new DefinitionSource() {
          @Override
          public Optional<List<TableDefinition>> read() {
            return source.read().map(all -> all.stream().map(Aliases.this::of).toList());
          }

          @Override
          public Map<String, BigInteger> sequences() {
            return source.sequences();
          }
        };
  }

  Snapshot of(Snapshot snapshot) {
    return names.renamed().isEmpty() ? snapshot : new Renamed(snapshot);
  }

  private final class Renamed implements Snapshot {
    private final Snapshot snapshot;
    private final List<TableDefinition> definitions;

    Renamed(Snapshot snapshot) {
      this.snapshot = snapshot;
      this.definitions = snapshot.definitions().stream().map(Aliases.this::of).toList();
    }

    @Override
    public Checkpoint checkpoint() {
      return snapshot.checkpoint();
    }

    @Override
    public boolean awaitsLog() {
      return snapshot.awaitsLog();
    }

    @Override
    public Snapshot.Sequences sequences() {
      return snapshot.sequences();
    }

    @Override
    public List<TableDefinition> definitions() {
      return definitions;
    }

    @Override
    public List<Snapshot.Range> ranges(Table part) {
      return snapshot.ranges(real(part));
    }

    @Override
    public String order(Table part) {
      return snapshot.order(real(part));
    }

    @Override
    public List<Snapshot.Range> ranges(Table part, Span span) {
      return snapshot.ranges(real(part), span);
    }

    @Override
    public OptionalLong estimate(Table part) {
      return snapshot.estimate(real(part));
    }

    @Override
    public void close() {
      snapshot.close();
    }

    private Table real(Table part) {
      return part.at(names.present(part.name()), part.partitions());
    }
  }
}
