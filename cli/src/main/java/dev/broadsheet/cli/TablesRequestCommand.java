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
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;

/** A request for the tables of a subscription, or of each of a publication's subscriptions. */
abstract class TablesRequestCommand extends RequestCommand {
  @Mixin TableOption table = new TableOption();

  abstract String annotation();

  /** Why a subscription cannot take the request, if it cannot. */
  abstract Optional<String> unfit(Resources resources, Subject subscription);

  abstract Requesting.Outcome ask(Requesting subscription, @Nullable TableName only);

  /** Whatever could refuse the command is tried before anything is asked of any. */
  @Override
  final List<Requesting.Outcome> ask(Resources resources, Subject subject)
      throws InterruptedException {
    List<Requesting> fit = new ArrayList<>();
    List<Requesting.Outcome> outcomes = new ArrayList<>();
    for (Subject it : subscriptions(resources, subject.alone())) {
      Requesting requesting = requesting(resources, it);
      String why = unfit(resources, it).orElse(null);
      if (why == null) {
        requesting.requireEarlierTaken(annotation(), table.of(resources, it.resource()));
        fit.add(requesting);
      } else {
        outcomes.add(requesting.refused(why));
      }
    }
    TableName only = table.parsed();
    fit.forEach(it -> outcomes.add(ask(it, only)));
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
