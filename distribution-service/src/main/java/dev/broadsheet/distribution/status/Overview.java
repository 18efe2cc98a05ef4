package dev.broadsheet.distribution.status;

import dev.broadsheet.distribution.source.ResourceSource;
import dev.broadsheet.model.fault.RemedyCommands;
import dev.broadsheet.runtime.Settings;
import dev.broadsheet.runtime.catalog.Catalog;
import dev.broadsheet.runtime.catalog.CatalogView;
import dev.broadsheet.runtime.spec.Declarations;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/** This instance's knowledge of all resources, which the API, the metrics and the operator show. */
@Singleton
public final class Overview {
  /** After this, having heard nothing is itself worth showing. */
  private static final long TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(30);

  private final Clock clock;
  private final Catalog catalog;
  private final ResourceSource source;
  private final ProgressBoard board;
  private final DiskWatch disk;
  private final RemedyCommands commands;
  private final long started = System.nanoTime();

  Overview(
      Catalog catalog,
      ResourceSource source,
      ProgressBoard board,
      DiskWatch disk,
      Settings settings,
      Clock clock) {
    this.commands = settings.commands();
    this.clock = clock;
    this.disk = disk;
    this.catalog = catalog;
    this.source = source;
    this.board = board;
  }

  public Statuses statuses(boolean withValues) {
    return statuses(catalog.view(), source.declarations(), withValues);
  }

  /** For the controller, whose catalog is ahead of the one that is followed. */
  public Statuses statuses(CatalogView view, Declarations declared, boolean withValues) {
    return new Statuses(
        view, declared, board, clock.instant(), withValues, disk.outage().orElse(null), commands);
  }

  /** False for a new instance that is still catching up, to which all would seem to be pending. */
  public boolean isSettled() {
    return (catalog.isLoaded() && board.hasCaughtUp())
        || System.nanoTime() - started > TIMEOUT_NANOS;
  }

  /** Whether it has the catalog, and still hears from the agents. */
  public boolean isInformed() {
    return catalog.isLoaded() && board.hasCaughtUp() && board.isCurrent();
  }

  boolean hasCatalog() {
    return catalog.isLoaded();
  }

  /** Whether the catalog is known to have no such resource. */
  public boolean lacks(UUID uid) {
    return catalog.isLoaded() && !catalog.view().has(uid);
  }
}
