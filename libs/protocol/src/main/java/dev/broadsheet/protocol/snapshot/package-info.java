/**
 * The records of a snapshot topic, in the envelope that the package of frames describes.
 *
 * <p>The header has this part's offset in the message and the message's length. A message starts
 * with its kind.
 *
 * <ul>
 *   <li>{@code D}: JSON: the definitions of the articles that were asked for, and estimates of
 *       their rows. Always first, and again whenever a copy is resumed
 *   <li>{@code S}: A table and its position. Voids that table's earlier rows
 *   <li>{@code C}: A table and a later position, which its other ranges are from. Its earlier rows
 *       stay
 *   <li>{@code R}: A table, and rows to the end
 *   <li>{@code K}: In the place of {@code R}, if the order has {@code checksumming} without {@code
 *       differing}: a table, how many rows of its article have been read, and once all have, eight
 *       bytes for each range of keys: the sum of its rows' {@code RangeHashes}
 *   <li>{@code F}: A table, and how many rows were sent
 *   <li>{@code P}: JSON: the finished tables, the latest snapshot's checkpoint, whether the
 *       snapshot is complete, the article that it has stopped in, if any, and the unread ranges of
 *       the tables that can be resumed. Ends each Kafka transaction
 *   <li>{@code B}: JSON: a baseline's position and time, and for each table its definition, the
 *       offsets of its rows, their count and their checksum
 * </ul>
 */
@NullMarked
package dev.broadsheet.protocol.snapshot;

import org.jspecify.annotations.NullMarked;
