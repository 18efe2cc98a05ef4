package dev.broadsheet.multiwriter;

import dev.broadsheet.engine.subscriber.Subscriber;
import dev.broadsheet.model.fault.Reason;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** A subscriber that can be one of several writers. */
public interface NodeDatabase extends Subscriber {
  /** The node that a publication or a site has made of this database, if it has. */
  Optional<Node> node(UUID uid);

  /** The UIDs of all its nodes. */
  List<UUID> nodes();

  /** Throws if its engine has no nodes. */
  static NodeDatabase of(Subscriber subscriber) {
    if (subscriber instanceof NodeDatabase database) {
      return database;
    }
    throw Reason.UnsupportedMethod.fault(
            "This kind of database cannot be one of several writers.",
            "Subscribe it to a transactional publication, without spec.writeBack.")
        .exception();
  }
}
