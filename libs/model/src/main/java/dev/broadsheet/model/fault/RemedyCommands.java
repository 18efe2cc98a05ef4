package dev.broadsheet.model.fault;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Makes the commands of {@link Remedies} ready to paste. A fault is made where nothing is known of
 * its resource or its installation, so it has placeholders for them.
 *
 * @param program how the user's shell finds the command line
 * @param options what a command needs to reach this installation, with a space before it
 * @param folder of the resources, or its placeholder
 * @param cluster whether a name needs its namespace, even the default one
 */
public record RemedyCommands(
    String program,
    String options,
    String folder,
    boolean cluster,
    String subscription,
    String publication) {
  private static final String FOLDER = "FOLDER";
  private static final String SUBSCRIPTION = "SUBSCRIPTION";
  private static final String PUBLICATION = "PUBLICATION";

  public static final RemedyCommands PLAIN = of("broadsheet", "", null);

  private static final Pattern COMMAND =
      Pattern.compile(
          "`broadsheet ([a-z]++(?: publication| subscription)?) ([\\w./-]++)((?: (?:[\\w./:-]++|(?:'[^']*+'|\\\\')++))*+)`");

  /** Takes null for the folder on Kubernetes. */
  public static RemedyCommands of(String program, String options, @Nullable String folder) {
    return new RemedyCommands(
        Remedies.quoted(program),
        options,
        folder == null ? FOLDER : Remedies.quoted(folder),
        folder == null,
        SUBSCRIPTION,
        PUBLICATION);
  }

  /** For readers who may not know the machine's folders. */
  public RemedyCommands withoutPaths() {
    return new RemedyCommands(PLAIN.program, options, FOLDER, cluster, subscription, publication);
  }

  /** What a publication's remedy says of a subscription is done to all of its subscriptions. */
  public RemedyCommands ofPublication(String namespace, String name) {
    String named = named(namespace, name);
    return new RemedyCommands(program, options, folder, cluster, "publication " + named, named);
  }

  public RemedyCommands ofSubscription(String namespace, String name, String source) {
    return new RemedyCommands(
        program, options, folder, cluster, named(namespace, name), named(namespace, source));
  }

  /** A text, with each of its commands as it can be pasted. */
  public String fill(String text) {
    return COMMAND.matcher(text).replaceAll(it -> Matcher.quoteReplacement("`" + line(it) + "`"));
  }

  /** The commands of a text alone. It must quote no row, whose values could pose as one. */
  public List<String> listedIn(String remedy) {
    return COMMAND.matcher(remedy).results().map(this::line).distinct().toList();
  }

  private String line(MatchResult command) {
    String subject =
        switch (command.group(2)) {
          case SUBSCRIPTION -> subscription;
          case PUBLICATION -> publication;
          case FOLDER -> folder;
          default -> command.group(2);
        };
    return String.join(" ", program, command.group(1), subject)
        + command.group(3)
        + (command.group(2).equals(FOLDER) ? "" : options);
  }

  private String named(String namespace, String name) {
    return Remedies.quoted(!cluster && namespace.equals("default") ? name : namespace + "/" + name);
  }
}
