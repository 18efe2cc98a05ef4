package dev.broadsheet.cli;

import dev.broadsheet.cli.control.Deleting;
import dev.broadsheet.cli.control.Resources;
import dev.broadsheet.cli.process.UserError;
import dev.broadsheet.protocol.catalog.Kind;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Ends a resource. One in a folder must have been removed from it, and skips the deletion delay.
 */
@Command(
    name = "delete",
    description =
        "Delete a resource. In a folder, take it out of its file first; it then goes now instead of in an hour.",
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {"0:It is gone.", "1:It is not, and the output says why."},
    footerHeading = "%nExamples:%n",
    footer = {
      "  broadsheet delete subscription reports",
      "  broadsheet delete publication sales --abandon"
    })
final class DeleteCommand implements Callable<Integer> {
  @Parameters(index = "0", paramLabel = "publication|subscription", description = "Its kind.")
  String kind = "";

  @Parameters(index = "1", paramLabel = "NAME", description = "Its name, or NAMESPACE/NAME.")
  String name = "";

  @Option(
      names = "--abandon",
      description =
          "End it even if its database cannot be cleaned, or a site's writes have not been sent. The service's log has the SQL that cleans up.")
  boolean abandon;

  @Mixin ApiOption option = new ApiOption();

  @Override
  public Integer call() throws InterruptedException {
    Kind wanted =
        Subject.kindNamed(kind)
            .orElseThrow(
                () ->
                    new UserError("delete takes publication or subscription, and then its name."));
    try (Resources resources = option.toAct()) {
      new Deleting(resources, wanted, abandon).delete(name);
    }
    return 0;
  }
}
