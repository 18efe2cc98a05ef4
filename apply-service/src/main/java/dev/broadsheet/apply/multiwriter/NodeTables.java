package dev.broadsheet.apply.multiwriter;

import dev.broadsheet.apply.definition.SchemaPass;
import dev.broadsheet.apply.sink.table.TableSink;
import dev.broadsheet.engine.subscriber.SubscriberSchema;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.table.Table;
import dev.broadsheet.model.table.TableDefinition;
import java.util.ArrayList;
import java.util.List;

/** The work on a node's tables before a snapshot is merged. */
record NodeTables(TableSink sink) {
  /**
   * Creates those that are missing, with their keys. Returns a line for each thing that was left
   * out.
   */
  List<String> create(List<TableDefinition> articles) {
    SubscriberSchema schema = sink.subscriber().schema();
    List<String> notices = new ArrayList<>();
    sink.claims().register(articles.stream().map(TableDefinition::name).toList());
    for (TableDefinition article : articles) {
      if (!schema.exists(article.name())) {
        notices.addAll(SchemaPass.create(schema.editor(), article));
        sink.session().commit();
      }
    }
    return notices;
  }

  /** Values are compared and passed on as they are, which only one engine allows. */
  void requireSameEngine(List<TableDefinition> articles) {
    SubscriberSchema schema = sink.subscriber().schema();
    if (articles.stream().anyMatch(it -> !schema.speaks(layout(it).engine()))) {
      throw Reason.UnsupportedSubscriber.fault(
              "A subscriber that writes too must have the publisher's engine.",
              "Point the Secret at such a database, or subscribe to a transactional publication without writeBack.")
          .exception();
    }
  }

  static Table layout(TableDefinition article) {
    return article.parts().get(0);
  }
}
