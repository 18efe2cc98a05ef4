package dev.broadsheet.engine.subscriber;

import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.engine.connection.Installed;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * Where a subscription delivers to, and keeps its place. All work is in one open transaction, which
 * only {@link #commit} makes visible.
 */
public interface Recipient extends Installed {
  /**
   * Becomes the subscription's only writer: ends an earlier owner's session and raises the epoch.
   *
   * @return what earlier owners committed, if anything
   */
  Optional<Bookmark> claim(UUID publication);

  /** Looks for what would keep a subscription from starting. Needs no claim, and writes nothing. */
  List<Finding> check();

  /** The record of one name that each of the database's subscriptions has. Needs no claim. */
  default List<String> everyRecord(String name) {
    return List.of();
  }

  /** What apply has stored beside its bookmark, by name. */
  Map<String, String> records();

  /** Stores one of those, under a name of at most 64 ASCII characters. */
  void record(String name, String value);

  /** Deletes one of them. Only a subscriber with tables needs to. */
  default void erase(String name) {
    throw new UnsupportedOperationException("it keeps all its records");
  }

  /** Commits the open work with its bookmark, unless a later owner has raised the epoch. */
  void commit(Bookmark bookmark);

  void rollback();
}
