package dev.broadsheet.runtime.kafka;

import dev.broadsheet.model.fault.Fault;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.protocol.frame.Frame;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Reads frames out of Kafka's records. */
public final class StoredFrames {
  private StoredFrames() {}

  /** The fault for one that is refused says where it is. */
  public static Frame parse(ConsumerRecord<byte[], byte[]> record) {
    try {
      return Frame.parse(record.value());
    } catch (ReplicationException e) {
      Fault fault = e.fault();
      String cause =
          fault.cause() + " It is at offset " + record.offset() + " of " + record.topic() + ".";
      throw fault.reworded(cause, cause, fault.remedy()).as(Fault.Severity.PERMANENT).exception(e);
    }
  }
}
