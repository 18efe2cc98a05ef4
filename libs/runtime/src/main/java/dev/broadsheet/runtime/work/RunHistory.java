package dev.broadsheet.runtime.work;

import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.protocol.catalog.Kind;
import dev.broadsheet.protocol.progress.Agent;
import dev.broadsheet.protocol.progress.AgentRun;
import dev.broadsheet.protocol.progress.OperationRecord;
import java.time.Instant;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes a worker's entries in its agent's history. A fault that lasts takes only one. */
final class RunHistory {
  private final Task task;
  private final String instance;
  private final Consumer<AgentRun> out;
  private final Consumer<OperationRecord> operations;
  private @Nullable AgentRun last;

  RunHistory(
      Task task, String instance, Consumer<AgentRun> out, Consumer<OperationRecord> operations) {
    this.operations = operations;
    this.task = task;
    this.instance = instance;
    this.out = out;
  }

  /** An attempt is under way, and has not followed a fault, or has got past it. */
  void working(Instant began) {
    write(began, null, null, 1);
  }

  void failed(Instant began, Instant now, Fault fault) {
    if (last != null && last.ended() == null) {
      write(last.began(), now, fault, 1);
    } else if (last != null && fault.equals(last.fault())) {
      write(last.began(), now, fault, last.attempts() + 1);
    } else {
      write(began, now, fault, 1);
    }
  }

  void ended(Instant now) {
    if (last != null && last.ended() == null) {
      write(last.began(), now, null, 1);
    }
  }

  void operation(Instant at, OperationRecord.Type type, String message) {
    Kind kind = task.agent() == Agent.APPLY ? Kind.Subscription : Kind.Publication;
    operations.accept(OperationRecord.of(kind, task.meta(), at, type, message));
  }

  private void write(Instant began, @Nullable Instant ended, @Nullable Fault fault, int attempts) {
    last = new AgentRun(task.agent(), task.meta().uid(), instance, began, ended, fault, attempts);
    out.accept(last);
  }
}
