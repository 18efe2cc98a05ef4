package dev.broadsheet.cli.check;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.broadsheet.cli.local.Service;
import dev.broadsheet.cli.status.StatusTable;
import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.engine.connection.LockListener;
import dev.broadsheet.engine.publisher.ObjectSource;
import dev.broadsheet.engine.publisher.Source;
import dev.broadsheet.engine.subscriber.Recipient;
import dev.broadsheet.engine.subscriber.Subscriber;
import dev.broadsheet.model.change.CaptureMethod;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.RemedyCommands;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.model.object.SchemaObject;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.protocol.json.Json;
import dev.broadsheet.protocol.progress.LeftOut;
import dev.broadsheet.resources.PublicationSpec;
import dev.broadsheet.resources.SecretRef;
import dev.broadsheet.resources.SubscriptionSpec;
import dev.broadsheet.runtime.folder.Document;
import dev.broadsheet.runtime.folder.ResourceFolder;
import dev.broadsheet.runtime.secret.Role;
import dev.broadsheet.runtime.secret.Secret;
import dev.broadsheet.runtime.spec.Declarations;
import dev.broadsheet.runtime.spec.Declared;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/** Asks each resource's engine what would keep it from starting. */
public final class FolderCheck {
  private static final LockListener UNHEARD = blockers -> {};

  private final ResourceFolder.Contents folder;
  private final Declarations declared;
  private final RemedyCommands commands;

  public FolderCheck(Path resources) {
    this.folder = new ResourceFolder(resources).contents();
    this.commands = RemedyCommands.of(Service.launcher(), "", resources.toString());
    this.declared = Declarations.of(folder);
  }

  public boolean isEmpty() {
    return declared.publications().isEmpty()
        && declared.subscriptions().isEmpty()
        && declared.problems().isEmpty();
  }

  /** Prints every finding, and returns whether there was no error. */
  public boolean report(PrintStream out) {
    boolean passed = problems(out);
    for (Declared<PublicationSpec> it : declared.publications()) {
      passed &=
          print(
              out,
              "Publication",
              it,
              findings(
                  it,
                  spec ->
                      Stream.concat(
                              withSource(it, spec, Source::check).stream(),
                              objects(it, spec).stream())
                          .toList()));
    }
    for (Declared<SubscriptionSpec> it : declared.subscriptions()) {
      passed &= print(out, "Subscription", it, findings(it, spec -> subscription(it, spec)));
    }
    return passed;
  }

  /** Prints each publisher's DDL, and returns whether all of it could be worked out. */
  public boolean script(PrintStream out, PrintStream err) {
    boolean whole = problems(err);
    for (Declared<PublicationSpec> it : declared.publications()) {
      List<Finding> failure =
          findings(
              it,
              spec ->
                  // It needs no set-up, so its server need not be reached.
                  spec.method() == CaptureMethod.SnapshotDiff
                      ? List.of()
                      : withSource(
                          it,
                          spec,
                          source -> {
                            String sql = source.script();
                            out.println(
                                StatusTable.plain(
                                    "-- Publication "
                                        + name(it)
                                        + ", in the "
                                        + secret(it, spec).endpoint()
                                        + (sql.isEmpty() ? ": nothing to run." : ":")));
                            out.print(sql);
                            print(
                                err,
                                "Publication",
                                it,
                                source.check().stream()
                                    .filter(finding -> !finding.is(Reason.SetupNeeded))
                                    .toList());
                            return List.of();
                          }));
      whole &= failure.isEmpty() || print(err, "Publication", it, failure);
    }
    return whole;
  }

  private boolean problems(PrintStream out) {
    declared.problems().forEach(problem -> out.println(StatusTable.plain(problem)));
    return declared.problems().isEmpty();
  }

  private List<Finding> objects(Declared<?> resource, PublicationSpec spec) {
    List<String> lines = new ArrayList<>();
    if (!spec.objects().isEmpty()) {
      Secret secret = secret(resource, spec);
      try (ObjectSource source = secret.database(UNHEARD).objects(spec.objects())) {
        List<SchemaObject> found = source.read(lines::add);
        lines.addAll(spec.objects().missingFrom(found));
      }
    }
    return lines.stream()
        .map(it -> Finding.warning("ObjectNotCopied", it, "The rest is replicated without it."))
        .toList();
  }

  /** A resource gets its UID when it first runs, and no finding depends on it. */
  private static PublicationPlan plan(Declared<?> resource, PublicationSpec spec) {
    return spec.plan(new UUID(0, 0), resource.namespace(), resource.name());
  }

  private List<Finding> withSource(
      Declared<?> resource, PublicationSpec spec, Function<Source, List<Finding>> work) {
    try (Source source = secret(resource, spec).database(UNHEARD).source(plan(resource, spec))) {
      return work.apply(source);
    }
  }

  private Secret secret(Declared<?> resource, PublicationSpec spec) {
    return Secret.in(folder, resource.namespace(), spec.publisher(), Role.PUBLISHER);
  }

  private List<Finding> subscription(Declared<?> resource, SubscriptionSpec spec) {
    List<Finding> findings = new ArrayList<>();
    if (folder.find(Document.PUBLICATION, resource.namespace(), spec.publication()).isEmpty()) {
      findings.add(
          Finding.error(
              Reason.PublicationNotFound,
              "There is no Publication " + spec.publication() + " in this namespace.",
              "Create it, or correct spec.publication."));
    }
    SecretRef reference = spec.subscriber();
    if (reference == null) {
      return findings;
    }
    Secret secret = Secret.in(folder, resource.namespace(), reference, Role.SUBSCRIBER);
    if (spec.site() != null && secret.body() == null) {
      findings.add(
          new Finding(
              Finding.Level.NOTE,
              "NotChecked",
              "Its Secret is not here, but at the site " + spec.site() + ".",
              "Its status will say what is missing there."));
      return findings;
    }
    try (Recipient subscriber = secret.database(UNHEARD).recipient(new UUID(0, 0), spec)) {
      findings.addAll(subscriber.check());
      Optional.ofNullable(spec.link())
          .ifPresent(
              it -> findings.addAll(secret.engine().checkLink(secret.endpoint(), it, UNHEARD)));
      subscriber.everyRecord(LeftOut.RECORD).stream()
          .map(it -> Json.read(it.getBytes(UTF_8), LeftOut.class))
          .filter(it -> it.subscription().equals(resource.namespace() + "/" + resource.name()))
          .flatMap(it -> it.lines().stream())
          .forEach(
              it ->
                  findings.add(
                      Finding.warning(
                          "ObjectNotCopied", it, "The rest is replicated without it.")));
      if (subscriber instanceof Subscriber tables
          && spec.messages() == null
          && Findings.errors(findings) == 0) {
        declared.publications().stream()
            .filter(
                it ->
                    it.namespace().equals(resource.namespace())
                        && it.name().equals(spec.publication()))
            .forEach(it -> findings.addAll(translation(it, spec, secret, tables)));
      }
    }
    return findings;
  }

  /** What is wrong with the publisher has been said under its own resource. */
  private List<Finding> translation(
      Declared<PublicationSpec> publication,
      SubscriptionSpec spec,
      Secret target,
      Subscriber subscriber) {
    PublicationSpec published = publication.spec();
    try {
      return published == null
              || secret(publication, published).engine().type().equals(target.engine().type())
          ? List.of()
          : new TranslationCheck(
                  secret(publication, published).database(UNHEARD),
                  plan(publication, published),
                  spec.targets(),
                  subscriber.inspect())
              .findings();
    } catch (ReplicationException e) {
      return List.of(
          Finding.warning(
              "NotChecked",
              "Its tables could not be compared with the publisher's. " + e.fault().cause(),
              e.fault().remedy()));
    }
  }

  private static <S> List<Finding> findings(
      Declared<S> resource, Function<S, List<Finding>> check) {
    S spec = resource.spec();
    try {
      return spec == null
          ? List.of(Finding.of(requireNonNull(resource.fault())))
          : check.apply(spec);
    } catch (ReplicationException e) {
      return List.of(Finding.of(e.fault()));
    }
  }

  private boolean print(
      PrintStream out, String kind, Declared<?> resource, List<Finding> findings) {
    RemedyCommands own =
        resource.spec() instanceof SubscriptionSpec spec
            ? commands.ofSubscription(resource.namespace(), resource.name(), spec.publication())
            : commands.ofPublication(resource.namespace(), resource.name());
    return Findings.report(
        out,
        kind + " " + name(resource),
        findings.stream()
            .map(it -> new Finding(it.level(), it.reason(), it.cause(), own.fill(it.remedy())))
            .toList());
  }

  private static String name(Declared<?> resource) {
    return (resource.namespace().equals("default") ? "" : resource.namespace() + "/")
        + resource.name();
  }
}
