package dev.broadsheet.system.harness;

import dev.broadsheet.model.change.Announcement;
import dev.broadsheet.model.change.Change;
import dev.broadsheet.model.change.ChangeSink;
import dev.broadsheet.model.change.Transaction;
import dev.broadsheet.model.object.SchemaObject;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Keeps all that a stream passes on, in order. */
public final class RecordingSink implements ChangeSink {
  public final List<Object> events = new ArrayList<>();

  @Override
  public void begin(Transaction transaction) {
    events.add(transaction);
  }

  @Override
  public void change(Change change) {
    events.add(change);
  }

  @Override
  public void commit() {
    events.add("commit");
  }

  @Override
  public void describe(Table layout) {
    events.add(layout);
  }

  @Override
  public void announce(Announcement announcement) {
    events.add(announcement);
  }

  @Override
  public void define(SchemaObject object) {
    events.add(object);
  }

  @Override
  public void define(TableDefinition table, boolean reached) {
    events.add(List.of(table, reached));
  }

  @Override
  public void definitionsRead(boolean all) {
    events.add(all);
  }

  @Override
  public void sequences(Map<String, BigInteger> values) {
    events.add(values);
  }

  @Override
  public void objects(List<UUID> order) {
    events.add(order);
  }

  @Override
  public void allDescribed(int articles) {
    events.add(articles);
  }
}
