package dev.broadsheet.sqlserver.broker;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.broadsheet.jdbc.CommonFaults;
import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.Reason;
import dev.broadsheet.model.fault.Remedies;
import dev.broadsheet.sqlserver.session.OwnSchema;
import dev.broadsheet.sqlserver.session.Session;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A subscription's one conversation, since only within one do messages keep their order. It is
 * found by its group, which is the subscription's UID.
 */
record Dialog(Session session, UUID handle) {
  private static final int LONGEST_WAIT_SECONDS = 60;

  /** Leaves out those that this side has ended. */
  private static final String OPEN =
      "SELECT conversation_handle, far_service FROM sys.conversation_endpoints WHERE conversation_group_id = ? AND is_initiator = 1 AND state NOT IN ('DO', 'CD')";

  /** Without encryption a dialog needs no master key, certificate or TRUSTWORTHY. */
  private static final String BEGIN =
      """
      DECLARE @dialog uniqueidentifier, @group uniqueidentifier = ?, @target nvarchar(256) = ?;
      BEGIN DIALOG @dialog FROM SERVICE [%s] TO SERVICE @target%s ON CONTRACT [%s] WITH RELATED_CONVERSATION_GROUP = @group, ENCRYPTION = OFF""";

  private static final String WAITING =
      "SELECT COUNT_BIG(*), DATEDIFF(second, MIN(enqueue_time), GETUTCDATE()), MAX(transmission_status) FROM sys.transmission_queue WHERE conversation_handle = ?";

  private record Backlog(long messages, long seconds, String status) {}

  /**
   * Before the route changes, ends one that leads elsewhere. While messages wait, a new address is
   * taken for the way to the same broker.
   */
  static void leave(BrokerObjects objects) {
    open(objects.session(), objects.subscription())
        .forEach(
            (dialog, service) -> {
              boolean same = service.equals(objects.service());
              if (!same && !dialog.isDelivered()) {
                throw Reason.MessagesWaiting.fault(
                        "Messages for the service "
                            + service
                            + " are still in sys.transmission_queue.",
                        "Set spec.messages.service back until they have gone. To give them up, run END CONVERSATION '"
                            + dialog.handle
                            + "' WITH CLEANUP;")
                    .exception();
              }
              if (!same || (!objects.isRouted() && dialog.isDelivered())) {
                dialog.end();
              }
            });
  }

  /** The one that there is, or else a new one. */
  static Dialog with(BrokerObjects objects) {
    Session session = objects.session();
    if (open(session, objects.subscription()).isEmpty()) {
      session.perform(
          BEGIN.formatted(
              BrokerObjects.SENDER,
              objects.address() == null ? ", 'CURRENT DATABASE'" : "",
              BrokerObjects.CONTRACT),
          objects.subscription(),
          objects.service());
    }
    return open(session, objects.subscription()).keySet().iterator().next();
  }

  /** Each with its target. */
  static Map<Dialog, String> open(Session session, UUID subscription) {
    return session.map(
        OPEN,
        row -> new Dialog(session, UUID.fromString(row.getString(1))),
        row -> row.getString(2),
        subscription);
  }

  /** The bodies are UTF-16, which a receiver casts to nvarchar(max). */
  void send(List<String> messages) {
    session.perform(
        OwnSchema.IN_TRANSACTION
            + "DECLARE @dialog uniqueidentifier = ?"
            + ("; SEND ON CONVERSATION @dialog MESSAGE TYPE ["
                    + BrokerObjects.MESSAGE_TYPE
                    + "] (?)")
                .repeat(messages.size()),
        Stream.concat(Stream.of(handle), messages.stream()).toArray());
  }

  /** Throws if messages that were sent may be lost, or are not getting through. */
  void audit() {
    if (session.test(
        "EXISTS (SELECT 1 FROM sys.conversation_endpoints WHERE conversation_handle = ? AND state IN ('DI', 'ER'))",
        handle)) {
      String said =
          session
              .texts(
                  "SELECT CAST(message_body AS nvarchar(max)) FROM "
                      + BrokerObjects.SENDER_QUEUE
                      + " WITH (NOLOCK) WHERE conversation_handle = ? AND message_body IS NOT NULL",
                  handle)
              .stream()
              .map(
                  xml ->
                      " It said: "
                          + CommonFaults.sentence(xml.replaceAll("<[^>]*>|\\uFEFF", " ").strip()))
              .collect(joining());
      String cause =
          "The other side has ended the dialog, and the messages that it had not received are gone.";
      throw Reason.DialogEnded.fault(
              cause + said,
              cause,
              "Fix the cause. Then run END CONVERSATION '"
                  + handle
                  + "'; to go on in a new one, and "
                  + Remedies.REINITIALIZE_ALL
                  + " if the receiver needs every row.")
          .exception();
    }
    Backlog backlog = backlog();
    if (backlog.seconds() > LONGEST_WAIT_SECONDS) {
      throw Reason.MessagesWaiting.fault(
              backlog.messages()
                  + " messages are in sys.transmission_queue, some for over a minute."
                  + (backlog.status().isBlank()
                      ? ""
                      : " The server says: " + CommonFaults.sentence(backlog.status())),
              "Check the target's queue, both endpoints and the route back. No more are sent until those have gone.")
          .as(Fault.Severity.TRANSIENT)
          .exception();
    }
  }

  /** The target gets word of it after the last message. */
  void end() {
    session.perform("DECLARE @dialog uniqueidentifier = ?; END CONVERSATION @dialog", handle);
  }

  boolean isDelivered() {
    return backlog().messages() == 0;
  }

  private Backlog backlog() {
    return session
        .query(
            WAITING,
            row ->
                new Backlog(
                    row.getLong(1), row.getLong(2), requireNonNullElse(row.getString(3), "")),
            handle)
        .get(0);
  }
}
