/**
 * The records of the log and commands topics, and the primitives that snapshots use too.
 *
 * <ul>
 *   <li>int: Four bytes, the highest first
 *   <li>number: Seven bits a byte, the lowest first; the top bit says that more follow
 *   <li>text: Length as a number, then UTF-8
 *   <li>time: Seconds since 1970 and nanoseconds, as numbers
 *   <li>list: A count as a number, then the elements
 *   <li>row: For each column a number: 0 for NULL, 1 for unchanged, or the length plus 2 and then
 *       the bytes. {@code TypeKind} fixes each value's form
 *   <li>table: Engine, schema, name; columns (name, kind, declaration, precision and scale as
 *       ints); key column indexes; computed columns' names; partitions (schema, name, parent's key,
 *       bound, predicate, and an id if the version says so). If the version says so, evaluated
 *       columns follow: id, column, formula, the columns read, and stamp. An empty text before them
 *       all says that a version comes first
 *   <li>version: Table id, capture period, storage and definition as text; columns (id, name, a
 *       byte each for required and has-old-value, and a fill: 0 unknown, 1 NULL, or 2 and text);
 *       the last id; a byte for exact; a byte with 1 for keeps-deleted, 2 for old rows, 4 for
 *       partitions' ids and 8 for evaluated columns. {@code TableVersion} explains them
 * </ul>
 *
 * <p>A record is a version byte, the header's length as an int, the header, the body's length as a
 * number, the body as one LZ4 block, and a CRC-32C of all that as an int. A body has at most 512
 * KiB before compression.
 *
 * <p>A frame's header has the publisher's identity and history, the previous and the end position
 * as text, the counts of transactions and commands, a time, and a byte: 0 for whole transactions, 1
 * for a fragment, 2 for a last fragment. A fragment adds its run and index. Last come the position
 * and commit time of the latest whole transaction, once there is one.
 *
 * <p>The body is a series of entries, each an int length and a kind. Fragments cut this series at
 * any byte. Each whole frame, and each run, defines the tables that it uses.
 *
 * <ul>
 *   <li>{@code T}: An id, and a table
 *   <li>{@code B}, {@code C}: Begin, with position, commit time, origin, and for net changes the
 *       position that they lead on from; commit
 *   <li>{@code I}, {@code U}, {@code D}: A table id, and the new row or the deleted one
 *   <li>{@code K}: An update with the old row before the new
 *   <li>{@code E}: A table id and a key: delete its row if there is one
 *   <li>{@code X}: A table id: truncate
 *   <li>{@code L}: A table: its layout from here on. Outside a transaction, only in a frame that
 *       does not move the position. With the capture period {@code broken} the table has to be
 *       resynchronised; if that layout has the key's columns, only by a subscriber that cuts a
 *       time's seventh digit
 *   <li>{@code R}: How many articles there are, after an {@code L} for each
 *   <li>{@code A}: A node's announcement as text, outside any transaction
 *   <li>{@code F}: A byte for whether the table had it at this point, and the JSON of a {@code
 *       TableDefinition} in zlib's format. Outside any transaction
 *   <li>{@code G}: The definitions so far were read after every earlier transaction. A byte says
 *       whether all have just been given
 *   <li>{@code H}: The ids of all published tables as text, read at this point or soon after
 *   <li>{@code S}: Sequences' ids and last values, as text
 *   <li>{@code O}: An object, outside any transaction: engine, kind, schema, name and detail; the
 *       lists of statements that create, replace and refresh it; the one that drops it; its stamp;
 *       the names and the columns that it uses; a byte for whether it holds those names
 *   <li>{@code Q}: The same as {@code O} for a check or a foreign key, and then the JSON of its
 *       {@code Constraint} as text
 *   <li>{@code P}: The ids of all objects as text, in order, after an {@code O} for each that is
 *       new
 * </ul>
 *
 * <p>The numbering is a version byte and four numbers: the frame's sequence, the commands before
 * it, the commands through it, and its offset in the log topic.
 */
@NullMarked
package dev.broadsheet.protocol.frame;

import org.jspecify.annotations.NullMarked;
