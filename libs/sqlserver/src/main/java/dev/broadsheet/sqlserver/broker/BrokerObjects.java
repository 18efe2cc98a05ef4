package dev.broadsheet.sqlserver.broker;

import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.table.TableName;
import dev.broadsheet.sqlserver.catalog.Platform;
import dev.broadsheet.sqlserver.session.Session;
import dev.broadsheet.sqlserver.session.Sql;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The Service Broker objects that one subscription sends through. Only its route is its own; the
 * rest may hold unread messages, and stays.
 *
 * @param address of the server that has the service; null if this database has
 */
record BrokerObjects(Session session, UUID subscription, String service, @Nullable String address) {
  static final String MESSAGE_TYPE = "//broadsheet/change";
  static final String CONTRACT = "//broadsheet/changes";
  static final String SENDER = "//broadsheet/sender";
  static final String SENDER_QUEUE = "broadsheet.sender";

  /** A service's name is compared byte by byte, whatever the collation. */
  private static final String NAMED =
      "CAST(s.name AS varbinary(256)) = CAST(CAST(? AS nvarchar(128)) AS varbinary(256))";

  private static final String HAS_CONTRACT =
      "EXISTS (SELECT 1 FROM sys.services s JOIN sys.service_contract_usages u ON u.service_id = s.service_id JOIN sys.service_contracts c ON c.service_contract_id = u.service_contract_id WHERE c.name = ? AND "
          + NAMED
          + ")";
  private static final String DISABLED_QUEUE =
      "SELECT SCHEMA_NAME(q.schema_id), q.name FROM sys.services s JOIN sys.service_queues q ON q.object_id = s.service_queue_id WHERE (q.is_receive_enabled = 0 OR q.is_enqueue_enabled = 0) AND "
          + NAMED;

  /** Throws if the database cannot send. */
  void requireBroker() {
    Platform platform = Platform.of(session);
    if (platform.kind() == Platform.Kind.AZURE_DATABASE) {
      throw Reason.UnsupportedDelivery.fault(
              "Azure SQL Database has no Service Broker.", "Use messages.topic.")
          .exception();
    }
    if (session.test(
        "EXISTS (SELECT 1 FROM sys.databases WHERE name = DB_NAME() AND is_broker_enabled = 0)")) {
      throw Reason.BrokerDisabled.fault(
              "Service Broker is switched off in the database "
                  + platform.database()
                  + ", as it is after a restore.",
              "Run ALTER DATABASE "
                  + Sql.name(platform.database())
                  + " SET ENABLE_BROKER; which waits until nobody else is using it.")
          .exception();
    }
  }

  /** Creates what is missing. The schema has to be there. */
  void create() {
    if (lacks("service_message_types", MESSAGE_TYPE)) {
      session.execute("CREATE MESSAGE TYPE " + Sql.name(MESSAGE_TYPE) + " VALIDATION = NONE");
    }
    if (lacks("service_contracts", CONTRACT)) {
      session.execute(
          "CREATE CONTRACT "
              + Sql.name(CONTRACT)
              + " ("
              + Sql.name(MESSAGE_TYPE)
              + " SENT BY INITIATOR)");
    }
    createService(SENDER, new TableName("broadsheet", "sender"));
    if (address == null) {
      createService(service, new TableName("dbo", service + "Queue"));
      if (!session.test(HAS_CONTRACT, CONTRACT, service)) {
        session.execute(
            "ALTER SERVICE " + Sql.name(service) + " (ADD CONTRACT " + Sql.name(CONTRACT) + ")");
      }
      dropRoute();
    } else if (!isRouted()) {
      if (session.test(
          "EXISTS (SELECT 1 FROM sys.routes WHERE name <> ? AND remote_service_name = ? AND address <> ?)",
          route(),
          service,
          address)) {
        throw Reason.RouteClash.fault(
                "Another route in this database takes the service "
                    + service
                    + " elsewhere, and the server could choose either.",
                "Give the two services different names, or drop that route.")
            .exception();
      }
      dropRoute();
      session.execute(
          "CREATE ROUTE "
              + Sql.name(route())
              + " WITH SERVICE_NAME = "
              + Sql.literal(service)
              + ", ADDRESS = "
              + Sql.literal(address));
    }
  }

  /**
   * A message for a queue that is off is taken all the same, and waits in the transmission queue.
   */
  void requireQueue() {
    if (address == null) {
      session
          .first(DISABLED_QUEUE, row -> new TableName(row.getString(1), row.getString(2)), service)
          .ifPresent(
              queue -> {
                throw Reason.QueueDisabled.fault(
                        "The queue "
                            + queue
                            + " is switched off, as the server does when its receiver has rolled back five times.",
                        "Fix the receiver, and run ALTER QUEUE "
                            + Sql.name(queue)
                            + " WITH STATUS = ON; nothing is lost meanwhile.")
                    .exception();
              });
    }
  }

  /** Whether its route, or the lack of one, is as it should be. */
  boolean isRouted() {
    return address == null
        ? !hasRoute()
        : session.test(
            "EXISTS (SELECT 1 FROM sys.routes WHERE name = ? AND remote_service_name = ? AND address = ?)",
            route(),
            service,
            address);
  }

  boolean hasRoute() {
    return !lacks("routes", route());
  }

  void dropRoute() {
    if (hasRoute()) {
      session.execute("DROP ROUTE " + Sql.name(route()));
    }
  }

  String route() {
    return "broadsheet_" + subscription;
  }

  private void createService(String name, TableName queue) {
    if (!session.test("EXISTS (SELECT 1 FROM sys.services s WHERE " + NAMED + ")", name)) {
      if (!session.test(
          "EXISTS (SELECT 1 FROM sys.service_queues WHERE schema_id = SCHEMA_ID(?) AND name = ?)",
          queue.schema(),
          queue.name())) {
        session.execute("CREATE QUEUE " + Sql.name(queue) + " WITH STATUS = ON");
      }
      session.execute("CREATE SERVICE " + Sql.name(name) + " ON QUEUE " + Sql.name(queue));
    }
  }

  private boolean lacks(String view, String name) {
    return !session.test("EXISTS (SELECT 1 FROM sys." + view + " WHERE name = ?)", name);
  }
}
