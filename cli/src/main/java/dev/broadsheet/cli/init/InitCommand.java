package dev.broadsheet.cli.init;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.broadsheet.cli.manifest.Names;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.engine.publisher.Candidate;
import dev.broadsheet.runtime.PrivateFiles;
import dev.broadsheet.runtime.secret.Role;
import dev.broadsheet.runtime.secret.Secret;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.logging.LogManager;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Only reads the publisher, and replaces no file. */
@Command(
    name = "init",
    description = "Look at a publisher, and write starter resources for its tables.",
    sortOptions = false,
    footerHeading = "%nExamples:%n",
    footer = {
      "  broadsheet init my-resources --type postgresql --host db1 --database shop --username me --password",
      "  broadsheet init my-resources --type sqlserver --host sql01 --database Sales --username me \\",
      "      --key instance=PROD --schema dbo       # with the password in BROADSHEET_PASSWORD"
    })
public final class InitCommand implements Callable<Integer> {
  @Parameters(
      paramLabel = "DIR",
      description = "The folder to write to, which is created if need be.")
  Path folder = Path.of(".");

  @Option(
      names = "--type",
      required = true,
      paramLabel = "TYPE",
      description = "sqlserver or postgresql.")
  String type = "";

  @Option(
      names = "--host",
      required = true,
      paramLabel = "HOST",
      description = "The publisher's server.")
  String host = "";

  @Option(names = "--port", paramLabel = "N", description = "Its port. Default: 1433 or 5432.")
  String port = "";

  @Option(
      names = "--database",
      required = true,
      paramLabel = "NAME",
      description = "The database to publish.")
  String database = "";

  @Option(
      names = "--username",
      paramLabel = "NAME",
      description = "The login that capture is to use.")
  String username = "";

  @Option(
      names = "--password",
      arity = "0..1",
      interactive = true,
      paramLabel = "TEXT",
      description =
          "Without a value, it is asked for. Default: BROADSHEET_PASSWORD in the environment.")
  @Nullable String password;

  @Option(
      names = "--tls",
      paramLabel = "MODE",
      description = "verify, unverified or none. Default: ${DEFAULT-VALUE}.")
  String tls = "verify";

  @Option(
      names = "--key",
      paramLabel = "KEY=VALUE",
      description = "Another key of the Secret, such as instance.")
  Map<String, String> keys = new LinkedHashMap<>();

  @Option(
      names = "--schema",
      paramLabel = "NAME",
      description = "Only this schema's tables. It may be repeated.")
  List<String> schemas = new ArrayList<>();

  @Override
  public Integer call() throws IOException {
    Map<String, String> values = new LinkedHashMap<>();
    values.put("type", type);
    values.put("host", host);
    values.put("port", port);
    values.put("database", database);
    values.put("username", username);
    values.put(
        "password",
        requireNonNullElse(password, System.getenv().getOrDefault("BROADSHEET_PASSWORD", "")));
    values.put("tls", tls);
    values.putAll(keys);
    values.values().removeIf(String::isEmpty);
    List<Candidate> tables = survey(values);
    Map<String, String> files = new Starter(Names.label(database, "main"), values, tables).files();
    for (String name : files.keySet()) {
      if (Files.exists(folder.resolve(name))) {
        throw new UserError(folder.resolve(name) + " exists. Remove it, or give another folder.");
      }
    }
    if (Files.isRegularFile(folder)) {
      throw new UserError(folder + " is not a folder. Give one, or a new name.");
    }
    Files.createDirectories(folder);
    for (Map.Entry<String, String> file : files.entrySet()) {
      System.out.println(
          "Wrote " + PrivateFiles.write(folder.resolve(file.getKey()), file.getValue()));
    }
    long keyless = tables.stream().filter(it -> !it.publishable()).count();
    System.out.println(
        "Tables to publish: "
            + (tables.size() - keyless)
            + (keyless == 0 ? "." : ". Left out for want of a key: " + keyless + "."));
    System.out.println(
        "Fill in each " + Names.BLANK + ", and then run: broadsheet check " + folder);
    return 0;
  }

  private List<Candidate> survey(Map<String, String> values) {
    // Whatever a driver would log comes back as a fault.
    LogManager.getLogManager().reset();
    Secret secret =
        new Secret(
            "that these options make",
            Role.PUBLISHER,
            new ObjectMapper().valueToTree(Map.of("stringData", values)));
    List<Candidate> all = secret.engine().survey(secret.endpoint(), blockers -> {});
    List<String> known = all.stream().map(it -> it.name().schema()).distinct().sorted().toList();
    if (!known.containsAll(schemas)) {
      throw new UserError("--schema takes one that has tables: " + known + ".");
    }
    List<Candidate> chosen =
        all.stream()
            .filter(it -> schemas.isEmpty() || schemas.contains(it.name().schema()))
            .sorted(Comparator.comparing(it -> it.name().toString()))
            .toList();
    if (chosen.stream().noneMatch(Candidate::publishable)) {
      throw new UserError(
          "the login sees no table that can be published there. Check --database and its rights.");
    }
    return chosen;
  }
}
