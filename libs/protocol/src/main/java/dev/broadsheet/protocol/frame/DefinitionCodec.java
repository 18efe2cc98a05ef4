package dev.broadsheet.protocol.frame;

import dev.broadsheet.model.binary.ByteReader;
import dev.broadsheet.model.binary.ByteWriter;
import dev.broadsheet.model.fault.FormatFaults;
import dev.broadsheet.model.table.TableDefinition;
import dev.broadsheet.protocol.json.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/** A {@link TableDefinition} as compressed JSON, since that of many partitions is large. */
final class DefinitionCodec {
  private DefinitionCodec() {}

  static void write(TableDefinition table, ByteWriter out) {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream zip = new DeflaterOutputStream(packed)) {
      zip.write(Json.write(table));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    out.put(packed.toByteArray());
  }

  static TableDefinition read(ByteReader in) {
    try (InputStream zip =
        new InflaterInputStream(new ByteArrayInputStream(in.get(in.remaining())))) {
      return Json.read(zip.readAllBytes(), TableDefinition.class);
    } catch (IOException e) {
      throw FormatFaults.damaged("a definition cannot be expanded");
    }
  }
}
