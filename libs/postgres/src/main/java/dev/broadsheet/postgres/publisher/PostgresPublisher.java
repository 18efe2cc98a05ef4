package dev.broadsheet.postgres.publisher;

import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.engine.ChangeStream;
import dev.broadsheet.model.engine.Finding;
import dev.broadsheet.model.engine.HeldLog;
import dev.broadsheet.model.engine.PublicationPlan;
import dev.broadsheet.model.engine.Publisher;
import dev.broadsheet.model.engine.Snapshot;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.postgres.catalog.ObjectNames;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sessions;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A publication on PostgreSQL: one server publication and one slot, both named after its UID. */
public final class PostgresPublisher implements Publisher {
  private final Sessions sessions;
  private final PublicationPlan plan;
  private final String name;
  private @Nullable Session watching;

  public PostgresPublisher(Sessions sessions, PublicationPlan plan) {
    this.sessions = sessions;
    this.plan = plan;
    this.name = ObjectNames.of(plan.uid());
  }

  @Override
  public List<Finding> check() {
    try (Session catalog = sessions.open()) {
      return new LogPreflight(catalog, sessions.endpoint(), plan).all();
    }
  }

  @Override
  public String script() {
    try (Session catalog = sessions.open()) {
      ServerPublication publication = ServerPublication.manual(catalog, plan);
      return publication.exists()
          ? new Membership(catalog, plan, publication).script()
          : publication.script() + publication.guard().script();
    }
  }

  @Override
  public ChangeStream stream(@Nullable Checkpoint from) {
    Session catalog = sessions.open();
    LogPreflight preflight = new LogPreflight(catalog, sessions.endpoint(), plan);
    Finding.enforce(from == null ? preflight.all() : preflight.server());
    Session replication = sessions.openReplication();
    Slot slot = new Slot(catalog, name);
    Checkpoint now = History.current(replication);
    if (from != null) {
      History.prove(replication, now, from);
    }
    slot.evictReader();
    if (from == null && !slot.exists()) {
      // In this order: pgoutput looks the publication up as of each change that it decodes.
      if (plan.setup() == PublicationPlan.Setup.Automatic) {
        ServerPublication.automatic(catalog, plan).create();
      }
      slot.create(replication);
    }
    ServerPublication publication = ServerPublication.started(catalog, plan);
    Position start = from == null ? slot.confirmed() : from.position();
    Position confirmed = slot.proveHolds(start);
    if (plan.setup() == PublicationPlan.Setup.Automatic) {
      publication.guard().install();
    }
    publication.guard().enforce(plan.setup());
    new Membership(catalog, plan, publication).reconcile();
    ServerPublication.Contents contents = publication.contents();
    Audit audit = new Audit(catalog, plan, publication, contents.tenures());
    audit.run();
    WalStream stream =
        new WalStream(
            replication,
            catalog,
            name,
            confirmed,
            new Checkpoint(
                now.publisher(), now.history(), start, from == null ? null : from.last()),
            new PgOutputDecoder(new LoggedTables(catalog, plan, publication, contents)),
            publication.name(),
            audit);
    // Only now that the slot is ours can nobody move it.
    if (!slot.proveHolds(start).equals(confirmed)) {
      throw Reason.DatabaseBusy.fault(
              "The slot " + name + " has just moved.", "It will be tried again.")
          .exception();
    }
    return stream;
  }

  @Override
  public Optional<HeldLog> heldLog() {
    return new Slot(watching(), name).held();
  }

  @Override
  public void spareWriters() {
    ServerPublication.automatic(watching(), plan).guard().restore(plan.setup());
  }

  private Session watching() {
    if (watching == null) {
      watching = sessions.open();
    }
    return watching;
  }

  @Override
  public void identify(Checkpoint checkpoint) {
    try (Session replication = sessions.openReplication()) {
      History.identify(History.current(replication), checkpoint);
    }
  }

  @Override
  public void prove(Checkpoint checkpoint) {
    try (Session catalog = sessions.open();
        Session replication = sessions.openReplication()) {
      History.prove(replication, History.current(replication), checkpoint);
      // A copy of the server's files has the same identity, but not the slot.
      new Slot(catalog, name).confirmed();
    }
  }

  @Override
  public Snapshot snapshot(int readers, Predicate<TableName> wanted) {
    return ExportedSnapshot.take(
        sessions, readers, session -> ServerPublication.started(session, plan).contents());
  }

  @Override
  public void remove() {
    Session session = sessions.open();
    new Slot(session, name).drop();
    session.execute(dropQueue(name));
    if (plan.setup() == PublicationPlan.Setup.Automatic) {
      session.execute(IdentityGuard.removalScript(name));
      session.execute("DROP PUBLICATION IF EXISTS " + name);
    }
  }

  public static String removalScript(UUID publication) {
    String name = ObjectNames.of(publication);
    return Slot.dropStatement(name)
        + "; DROP PUBLICATION IF EXISTS "
        + name
        + "; "
        + IdentityGuard.removalScript(name)
        + " "
        + dropQueue(name);
  }

  /** The triggers go first, since a writer locks its table before the queue. */
  private static String dropQueue(String schema) {
    return "DROP FUNCTION IF EXISTS "
        + schema
        + ".emptied CASCADE; DROP SCHEMA IF EXISTS "
        + schema
        + " CASCADE;";
  }

  @Override
  public void close() {
    sessions.close();
  }
}
