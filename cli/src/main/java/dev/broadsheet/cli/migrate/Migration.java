package dev.broadsheet.cli.migrate;

import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.sqlserver.script.Script;
import java.util.List;

/**
 * A script of native replication, as resources.
 *
 * @param notes a line for each thing that was not carried over
 */
public record Migration(String yaml, List<String> notes) {
  /**
   * Throws {@link UserError} for a script that cannot be read.
   *
   * @param adopt whether the subscribers have their rows
   * @param procedures whether to keep the procedures that native replication generates
   */
  public static Migration of(String text, boolean adopt, boolean procedures) {
    Script script;
    try {
      script = new Script(text);
    } catch (IllegalArgumentException e) {
      throw new UserError(e.getMessage() + ". Correct it.", e);
    }
    Notes notes = new Notes();
    script.doubts().forEach(notes::add);
    Topology topology = new Topology(script.calls(), notes);
    if (topology.publications().isEmpty()) {
      throw new UserError(
          "it adds no transactional or snapshot publication. In Management Studio, choose Generate Scripts on the publisher's Replication folder.");
    }
    String yaml = new Manifests(adopt, procedures).write(topology.publications());
    topology.finish();
    return new Migration(yaml, notes.all());
  }
}
