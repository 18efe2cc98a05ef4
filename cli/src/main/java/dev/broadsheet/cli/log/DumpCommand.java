package dev.broadsheet.cli.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.cli.status.StatusTable;
import dev.broadsheet.model.change.Row;
import dev.broadsheet.model.fault.ReplicationException;
import dev.broadsheet.sqlserver.log.file.CommittedEdits;
import dev.broadsheet.sqlserver.log.file.DamagedFile;
import dev.broadsheet.sqlserver.log.record.Committed;
import dev.broadsheet.sqlserver.log.record.Patch;
import dev.broadsheet.sqlserver.log.row.RowEdit;
import dev.broadsheet.sqlserver.log.row.StoredColumn;
import dev.broadsheet.sqlserver.log.row.StoredTable;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Prints a log file's committed row changes. */
@Command(
    name = "dump",
    description =
        "Print the committed row changes of an .ldf file or an uncompressed log backup, one JSON object a line.")
final class DumpCommand implements Callable<Integer> {
  @Parameters(paramLabel = "FILE", description = "The log file or backup.")
  Path file = Path.of("");

  @Option(
      names = "--layout",
      required = true,
      paramLabel = "LAYOUT.json",
      description = "The tables, as broadsheet log layout writes them.")
  Path layout = Path.of("");

  @Override
  public Integer call() {
    LayoutFile tables = LayoutFile.read(layout);
    PrintStream out = new PrintStream(new BufferedOutputStream(System.out), false, UTF_8);
    try (SeekableByteChannel channel = Files.newByteChannel(file)) {
      CommittedEdits.read(
          channel, tables, (transaction, edit) -> out.println(json(transaction, edit)));
      return 0;
    } catch (DamagedFile | ReplicationException e) {
      throw new UserError(StatusTable.plain(file + ": " + e.getMessage() + "."), e);
    } catch (IOException e) {
      throw new UserError(
          file + " cannot be read. Give an .ldf file that no running server holds, or a .trn file.",
          e);
    } finally {
      out.flush();
    }
  }

  private static ObjectNode json(Committed transaction, RowEdit edit) {
    ObjectNode line =
        JsonNodeFactory.instance
            .objectNode()
            .put("op", edit.operation())
            .put("table", edit.table().name())
            .put("lsn", edit.source().lsn().toString())
            .put("commitLsn", transaction.lsn().toString())
            .put("committedAt", DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(transaction.time()));
    if (!transaction.begun()) {
      line.put("beganBeforeFile", true);
    }
    Optional.ofNullable(edit.before())
        .ifPresent(row -> values(edit.table(), row, line.putObject("before")));
    Optional.ofNullable(edit.after())
        .ifPresent(row -> values(edit.table(), row, line.putObject("after")));
    for (Patch patch : edit.patches()) {
      line.withArray("patches")
          .addObject()
          .put("offset", patch.offset())
          .put("before", hex(patch.before()))
          .put("after", hex(patch.after()));
    }
    return line;
  }

  /** Decimals are text, since many readers of JSON would round them. */
  private static void values(StoredTable table, Row row, ObjectNode values) {
    for (int i = 0; i < row.size(); i++) {
      StoredColumn column = table.columns().get(i);
      String name = requireNonNull(column.name());
      byte[] value = row.get(i);
      if (value == null) {
        values.putNull(name);
      } else if (!row.isUnchanged(i)) {
        String text = new String(value, UTF_8);
        switch (column.type().kind()) {
          case BOOLEAN -> values.put(name, text.equals("t"));
          case INTEGER -> values.put(name, Long.parseLong(text));
          case FLOAT -> values.put(name, Double.parseDouble(text));
          case BINARY -> values.put(name, hex(value));
          default -> values.put(name, text);
        }
      }
    }
  }

  private static String hex(byte[] bytes) {
    return "0x" + HexFormat.of().formatHex(bytes);
  }
}
