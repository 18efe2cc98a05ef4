package dev.broadsheet.postgres.publisher;

import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.engine.publisher.ChangeStream;
import dev.broadsheet.engine.publisher.HeldLog;
import dev.broadsheet.engine.publisher.Snapshot;
import dev.broadsheet.jdbc.JdbcPublisher;
import dev.broadsheet.model.change.Checkpoint;
import dev.broadsheet.model.change.Position;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.plan.ArticleNames;
import dev.broadsheet.model.plan.PublicationPlan;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.postgres.catalog.ObjectNames;
import dev.broadsheet.postgres.catalog.Relation;
import dev.broadsheet.postgres.session.Session;
import dev.broadsheet.postgres.session.Sessions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;

/** A publication on PostgreSQL: one server publication and one slot, both named after its UID. */
public final class PostgresPublisher extends JdbcPublisher<Session> {
  private final Sessions sessions;
  private final String name;
  private final SpoolSpace spools;

  public PostgresPublisher(Sessions sessions, PublicationPlan plan, SpoolSpace spools) {
    super(plan, sessions::open, sessions::close);
    this.spools = spools;
    this.sessions = sessions;
    this.name = ObjectNames.of(plan.uid());
  }

  @Override
  protected void inspect(List<Finding> findings) {
    findings.addAll(new LogPreflight(catalog(), sessions.endpoint(), plan).all());
  }

  @Override
  public String script() {
    ServerPublication publication = ServerPublication.manual(catalog(), plan);
    return publication.exists()
        ? new Membership(catalog(), plan, publication).script()
        : publication.script() + publication.guard().script();
  }

  @Override
  protected Checkpoint setUp() {
    Finding.enforce(check());
    Slot slot = new Slot(catalog(), name);
    try (Session replication = sessions.openReplication()) {
      Checkpoint now = History.current(replication);
      slot.evictReader();
      if (!slot.exists()) {
        // In this order: pgoutput looks the publication up as of each change that it decodes.
        if (plan.setup() == PublicationPlan.Setup.Automatic) {
          ServerPublication.automatic(catalog(), plan).create();
        }
        slot.create(replication);
      }
      return now.at(slot.confirmed());
    }
  }

  /** The history is proved on the connection that streams, which a failover cannot replace. */
  @Override
  protected void requireResumable(Checkpoint from) {
    Finding.enforce(new LogPreflight(catalog(), sessions.endpoint(), plan).server());
  }

  @Override
  protected ChangeStream open(Checkpoint from, boolean first) {
    Session catalog = catalog();
    Session replication = sessions.openReplication();
    Slot slot = new Slot(catalog, name);
    Checkpoint now = History.current(replication);
    History.prove(replication, now, from);
    slot.evictReader();
    ServerPublication publication = ServerPublication.started(catalog, plan);
    Position start = from.position();
    Position confirmed = slot.proveHolds(start);
    if (plan.setup() == PublicationPlan.Setup.Automatic) {
      publication.guard().install();
    }
    publication.relieveTables();
    publication.guard().enforce(plan.setup());
    new Membership(catalog, plan, publication).reconcile();
    ServerPublication.Contents contents = publication.contents();
    Audit audit = new Audit(catalog, plan, publication, contents);
    audit.run();
    WalStream stream =
        new WalStream(
            replication,
            catalog,
            name,
            confirmed,
            new Checkpoint(now.publisher(), now.history(), start, from.last()),
            new PgOutput(
                catalog,
                new PgOutputDecoder(new LoggedTables(catalog, plan, publication, contents)),
                spools,
                name),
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
  public List<ArticleNames.Listed> tables() {
    return Relation.listed(catalog());
  }

  @Override
  public Map<TableName, String> lastSeen() {
    return ServerPublication.started(catalog(), plan).known().lastSeen();
  }

  @Override
  public Optional<HeldLog> heldLog() {
    return new Slot(catalog(), name).held();
  }

  @Override
  public void spareWriters() {
    ServerPublication publication = ServerPublication.automatic(catalog(), plan);
    publication.relieveTables();
    publication.guard().restore(plan.setup());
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
      session.execute(
          "DROP PUBLICATION IF EXISTS "
              + name
              + "; "
              + String.join(
                  " ", ServerPublication.automatic(session, plan).identities().restorations()));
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
}
