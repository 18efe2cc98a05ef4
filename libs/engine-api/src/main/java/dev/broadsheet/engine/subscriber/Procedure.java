package dev.broadsheet.engine.subscriber;

import dev.broadsheet.model.delivery.Arguments;

/**
 * A subscriber's procedure that makes one kind of change. It refuses a row as a {@link TableWriter}
 * does.
 */
@FunctionalInterface
public interface Procedure {
  void call(Arguments arguments);
}
