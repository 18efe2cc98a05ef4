package dev.broadsheet.engine.publisher;

import java.util.OptionalDouble;

/**
 * The log that a publisher cannot discard until capture has read it.
 *
 * @param headroomBytes how much more it will hold before it discards some all the same; infinite if
 *     it never does, and absent if it goes by time instead
 */
public record HeldLog(long bytes, OptionalDouble headroomBytes) {}
