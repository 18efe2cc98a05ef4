package dev.broadsheet.cli.local;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PortsTest {
  @Test
  void portsThatTheUserNamedAreNeverDrawnForSomethingElse(@TempDir Path folder) throws IOException {
    int first =
        IntStream.range(12_000, 15_000)
            .filter(it -> IntStream.range(it, it + 5).allMatch(Ports::isFree))
            .findFirst()
            .orElseThrow();

    try (Installation installation = new Installation(folder, folder, first, line -> {})) {
      installation.serveMetricsFrom(first + 1);

      assertThat(Ports.firstFree(IntStream.range(first, first + 5))).isEqualTo(first + 4);
    }
  }
}
