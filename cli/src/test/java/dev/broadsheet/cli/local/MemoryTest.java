package dev.broadsheet.cli.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryTest {
  @ParameterizedTest
  @CsvSource({"512m, -Xmx512m", "2g, -Xmx2048m", "1Gi, -Xmx1024m", "300MB, -Xmx300m"})
  void serviceGetsTheHeapThatIsAskedFor(String size, String argument) {
    assertThat(Service.CAPTURE.command(Memory.parse(size), List.of())).contains(argument);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "2", "255m", "-1g", "1.5g", "1g -Dx=y", "99999999999999999999g"})
  void sizeThatNoServiceCouldRunInIsRefused(String size) {
    assertThatThrownBy(() -> Memory.parse(size)).hasMessageContaining("at least 256m");
  }
}
