package dev.broadsheet.apply.share;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.model.table.TableName;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A subscription's record of one table, in the subscriber, where its others read it.
 *
 * @param table by the publisher's name
 * @param published false once its article has been removed
 * @param wasShared whether only filters have ever told its rows from another subscription's
 * @param keptRows whether it may have rows that {@code ignoreDeletes} kept
 * @param leftUnder if rows that the publisher lacks have been left in it, a digest of the claims
 *     that stood then
 */
@RegisterForReflection(registerFullHierarchy = true)
public record Registration(
    TableName table,
    Claim claim,
    boolean published,
    boolean wasShared,
    boolean keptRows,
    @Nullable String leftUnder) {
  static final String PREFIX = "share/";

  static String key(TableName table) {
    return PREFIX + UUID.nameUUIDFromBytes(table.toString().getBytes(UTF_8));
  }

  Registration claiming(Claim next) {
    return new Registration(table, next, published, wasShared, keptRows, leftUnder);
  }

  Registration unpublished() {
    return new Registration(table, claim, false, wasShared, keptRows, leftUnder);
  }

  Registration shared() {
    return new Registration(table, claim, published, true, keptRows, leftUnder);
  }

  Registration keeping(boolean rows) {
    return new Registration(table, claim, published, wasShared, rows, leftUnder);
  }

  Registration leaving(@Nullable String digest) {
    return new Registration(table, claim, published, wasShared, keptRows, digest);
  }

  /** Whether others have to keep away from its rows. */
  boolean counts() {
    return published || keptRows;
  }
}
