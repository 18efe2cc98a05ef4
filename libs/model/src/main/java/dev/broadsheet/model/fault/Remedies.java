package dev.broadsheet.model.fault;

/**
 * The commands that remedies give, and the ways back from a stream that has lost its thread. {@link
 * RemedyCommands} puts the resource's name into them.
 */
public final class Remedies {
  public static final String REPAIR_ALL = command("repair SUBSCRIPTION");
  public static final String REINITIALIZE_ALL = command("reinitialize SUBSCRIPTION");
  public static final String VALIDATE = command("validate SUBSCRIPTION");
  public static final String SETUP_SCRIPT = command("check FOLDER --script");

  /** For one subscription. */
  public static final String RESYNCHRONIZE =
      "Run " + REPAIR_ALL + ", or for a new copy " + REINITIALIZE_ALL + ".";

  /** For a subscription whose subscriber writes too. */
  public static final String REINITIALIZE = "Run " + REINITIALIZE_ALL + ".";

  /** For a publication, and so all its subscriptions. */
  public static final String START_AGAIN =
      "Delete the Publication with "
          + command("delete publication PUBLICATION")
          + " (in a folder, take it out of its file first), create it again, and run "
          + command("repair publication PUBLICATION")
          + ".";

  /** For a site whose deletion waits for its last writes. */
  public static final String ABANDON_WRITES =
      "To give those writes up instead, run "
          + command("delete subscription SUBSCRIPTION --abandon")
          + ".";

  private Remedies() {}

  /** Takes a verb, the resource or its placeholder, and any options. */
  public static String command(String line) {
    return "`broadsheet " + line + "`";
  }

  public static String repair(String table) {
    return command("repair SUBSCRIPTION --table " + quoted(table));
  }

  public static String reinitialize(String table) {
    return command("reinitialize SUBSCRIPTION --table " + quoted(table));
  }

  /** Takes the name of a command or a transaction. */
  public static String skipCommand(String name) {
    return command("skip SUBSCRIPTION " + quoted(name));
  }

  /** Takes the names of rows, with commas between them. */
  public static String skipRows(String names) {
    return command("skip publication PUBLICATION " + quoted(names));
  }

  /** As one word of a shell's. */
  public static String quoted(String word) {
    return word.matches("[\\w./:-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
