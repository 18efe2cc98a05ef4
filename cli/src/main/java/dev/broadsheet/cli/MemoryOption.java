package dev.broadsheet.cli;

import dev.broadsheet.cli.local.Memory;
import picocli.CommandLine.Option;

/** The option of every command that starts services. */
final class MemoryOption {
  @Option(
      names = "--memory",
      paramLabel = "SIZE",
      description =
          "The most heap that each service may use, such as 2g. Default: ${DEFAULT-VALUE}.")
  String size = Memory.DEFAULT.toString();

  Memory memory() {
    return Memory.parse(size);
  }
}
