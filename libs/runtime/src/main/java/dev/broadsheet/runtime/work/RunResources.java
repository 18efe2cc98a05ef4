package dev.broadsheet.runtime.work;

import dev.broadsheet.engine.connection.Installed;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jboss.logging.Logger;

/** What a job's attempt has opened. */
final class RunResources {
  private static final Logger LOG = Logger.getLogger(RunResources.class);

  private final Deque<AutoCloseable> all = new ArrayDeque<>();
  private final List<Installed> databases = new CopyOnWriteArrayList<>();
  private volatile boolean cut;

  void own(AutoCloseable resource) {
    all.push(resource);
  }

  void connect(Installed database) {
    databases.add(database);
    if (cut) {
      database.close();
    }
    own(database);
  }

  void disconnect(Installed database) {
    databases.remove(database);
    all.remove(database);
    database.close();
  }

  /** Closes the databases, and any later ones. Only this may be called by another thread. */
  void cut() {
    cut = true;
    databases.forEach(Installed::close);
  }

  /** The newest first. */
  void closeAll() {
    databases.clear();
    while (!all.isEmpty()) {
      try {
        all.pop().close();
      } catch (Exception e) {
        LOG.debug("A resource did not close cleanly", e);
      }
    }
  }
}
