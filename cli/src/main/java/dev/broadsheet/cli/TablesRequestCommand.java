package dev.broadsheet.cli;

import dev.broadsheet.cli.control.Requesting;
import dev.broadsheet.cli.control.Resources;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.cli.status.ResourceView;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.resources.Phase;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;

/** A request for the tables of a subscription, or of each of a publication's subscriptions. */
abstract class TablesRequestCommand extends RequestCommand {
  @Mixin TableOption table = new TableOption();

  /** Throws if a subscription cannot take the request. */
  abstract void requireFit(Resources resources, Subject subscription);

  abstract Requesting.Outcome ask(Requesting subscription, @Nullable TableName only)
      throws InterruptedException;

  /** Nothing is asked of any unless all can take it. */
  @Override
  final List<Requesting.Outcome> ask(Resources resources, Subject subject)
      throws InterruptedException {
    List<Subject> all = subscriptions(resources, subject.alone());
    for (Subject it : all) {
      table.of(resources, it.resource());
      requireFit(resources, it);
    }
    List<Requesting.Outcome> outcomes = new ArrayList<>();
    for (Subject it : all) {
      outcomes.add(ask(requesting(resources, it), table.parsed()));
    }
    return outcomes;
  }

  private List<Subject> subscriptions(Resources resources, Subject subject) {
    if (subject.kind() == Kind.Subscription) {
      return List.of(subject);
    }
    String name = subject.resource().name();
    if (!subject.explicit()) {
      throw new UserError(
          name + " is a publication. To mean all its subscriptions, write: publication " + name);
    }
    List<ResourceView> all =
        resources.all(Kind.Subscription).stream()
            .filter(
                it ->
                    it.follows(subject.resource())
                        && !it.isBeingDeleted()
                        && !it.phase().equals(Phase.Retired.name()))
            .toList();
    if (all.isEmpty()) {
      throw new UserError("the publication " + name + " has no subscription.");
    }
    List<ResourceView> having = all.stream().filter(it -> !table.lacks(resources, it)).toList();
    return (having.isEmpty() ? all : having)
        .stream().map(it -> new Subject(Kind.Subscription, it, true, List.of())).toList();
  }
}
