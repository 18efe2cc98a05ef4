/**
 * The benchmarks, and the ideas that they have ruled out.
 *
 * <p>Each of these was tried on the same machine, in single runs, and is not used.
 *
 * <ul>
 *   <li>{@code pgoutput} in binary: A million inserts took the publisher as long as in text, since
 *       sending each row costs more than formatting it
 *   <li>Reading a backlog in batches, with {@code pg_logical_slot_peek_binary_changes}: It reads a
 *       million inserts in 1.3 s, where streaming takes a bare client 3.8. But each call stores its
 *       whole result on the publisher, and starts again at the slot's restart point. Behind one
 *       long transaction, the tenth of ten equal batches took 3.7 times as long as the first
 *   <li>Loading a table in two sessions: It saved bare clients 8%, and a copy has no idle core to
 *       give it
 *   <li>Building two indexes at once: It saved bare clients 12%. PostgreSQL already uses both cores
 *       for one
 *   <li>Decoding and folding the next group while the last is written: Not built: for random
 *       updates, a profile gives those steps 0.2 seconds
 *   <li>The full JIT compiler: A first copy was about 8% slower, and later ones as much faster.
 *       Confining it to Broadsheet's own code made no clear difference
 *   <li>Sooner commits to Kafka, or a smaller young generation in the broker: The p99 of latency
 *       did not fall
 * </ul>
 */
package dev.broadsheet.system.benchmark;
