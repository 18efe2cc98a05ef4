package dev.broadsheet.runtime.work;

import dev.broadsheet.runtime.catalog.CatalogView;
import java.util.List;

/** Says which streams a service runs. Each service has one. */
public interface Planner {
  /** Names the consumer group that shares this service's tasks out. */
  String service();

  /** Whether it has read what it needs besides the catalog. */
  boolean isReady();

  /** The tasks of all the service's instances together. */
  List<Task> tasks(CatalogView catalog);

  /** What there is to say about a task besides what its job says. */
  default List<String> notices(Task task) {
    return List.of();
  }
}
