package dev.broadsheet.cli.migrate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.cli.status.StatusTable;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.reader.UnicodeReader;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Reads a file, and connects to nothing. */
@Command(
    name = "import",
    footerHeading = "%nExamples:%n",
    footer = {"  broadsheet import replication.sql --adopt > my-resources/sales.yaml"},
    description =
        "Turn a script of SQL Server's replication into resources. What is not carried over goes to standard error.")
public final class ImportCommand implements Callable<Integer> {
  private static final int LARGEST_MIB = 32;

  @Parameters(
      paramLabel = "SCRIPT.sql",
      description = "Calls of sp_addpublication, sp_addarticle and their kin.")
  Path script = Path.of(".");

  @Option(
      names = "--adopt",
      description = "The subscribers have their rows: write initialize: None, paused.")
  boolean adopt;

  @Option(
      names = "--procedures",
      description =
          "Keep calling sp_MSins_, sp_MSupd_ and sp_MSdel_, instead of using plain statements.")
  boolean procedures;

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "Such as windows-1252. Default: what the byte-order mark says, or UTF-8.")
  @Nullable Charset encoding;

  @Override
  public Integer call() {
    Migration migration;
    try {
      migration = Migration.of(read(), adopt, procedures);
    } catch (UserError e) {
      throw new UserError(StatusTable.plain(script + ": " + e.getMessage()), e);
    }
    new PrintStream(System.out, true, UTF_8).print(migration.yaml());
    migration.notes().forEach(new PrintStream(System.err, true, UTF_8)::println);
    return 0;
  }

  private String read() {
    if (!Files.isReadable(script) || Files.isDirectory(script)) {
      throw new UserError("there is no such file to read. Give the script's path.");
    }
    try (InputStream in = Files.newInputStream(script)) {
      byte[] bytes = in.readNBytes((LARGEST_MIB << 20) + 1);
      if (bytes.length > LARGEST_MIB << 20) {
        throw new UserError(
            "it is larger than " + LARGEST_MIB + " MiB. Script one publication at a time.");
      }
      StringWriter text = new StringWriter();
      InputStream content = new ByteArrayInputStream(bytes);
      (encoding == null
              ? new UnicodeReader(content)
              : new InputStreamReader(content, encoding.newDecoder()))
          .transferTo(text);
      return text.toString();
    } catch (CharacterCodingException e) {
      throw new UserError(
          "it is not in "
              + (encoding == null ? "Unicode" : encoding)
              + ". Name its code page, as in --encoding windows-1252.",
          e);
    } catch (IOException e) {
      throw new UserError("it cannot be read: " + e.getMessage(), e);
    }
  }
}
