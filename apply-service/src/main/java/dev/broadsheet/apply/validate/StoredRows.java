package dev.broadsheet.apply.validate;

import dev.broadsheet.apply.share.Share;
import dev.broadsheet.compare.RowFile;
import dev.broadsheet.engine.subscriber.RowSet;
import dev.broadsheet.engine.subscriber.SubscriberView;
import dev.broadsheet.model.change.Row;
import java.util.concurrent.CancellationException;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A subscriber's rows of one table, other than those that are known to be other subscriptions'. */
record StoredRows(SubscriberView.Stored table, Share share) {
  /** Stops if its thread is interrupted. */
  void read(BiConsumer<Row, RowFile.Side> each) {
    read(share.own(), RowFile.Side.SUBSCRIBER, each);
    read(share.doubtful(), RowFile.Side.PROTECTED, each);
  }

  private void read(@Nullable RowSet rows, RowFile.Side side, BiConsumer<Row, RowFile.Side> each) {
    if (rows != null) {
      table
          .rows()
          .apply(rows)
          .read(
              row -> {
                if (Thread.currentThread().isInterrupted()) {
                  throw new CancellationException();
                }
                each.accept(row, side);
              });
    }
  }
}
