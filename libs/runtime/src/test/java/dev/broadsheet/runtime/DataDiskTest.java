package dev.broadsheet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DataDiskTest {
  @ParameterizedTest
  @CsvSource({
    "0, 1000, is full.",
    "7, 1000, is full.",
    "89, 900, is nearly full: 89 of 900 MiB",
    "100, 1000,",
    "63, 100, nearly full",
    "9000, 4000000, nearly full",
    "11000, 4000000,",
    "0, 0,"
  })
  void warningComesBeforeTheDiskIsFull(long free, long size, String expected) {
    DataDisk disk = new DataDisk(Path.of("/data"), free << 20, size << 20, null);

    assertThat(disk.warning(true).isPresent()).isEqualTo(expected != null);
    disk.warning(true).ifPresent(it -> assertThat(it).contains(expected, "/data"));
    disk.warning(false).ifPresent(it -> assertThat(it).doesNotContain("/data"));
    assertThat(disk.fault().isPresent()).isEqualTo("is full.".equals(expected));
  }

  @Test
  void measuringLeavesNothingAndNoticesAFolderThatTakesNoFile(@TempDir Path folder) {
    assertThat(DataDisk.measure(folder).refusal()).isNull();
    assertThat(folder).isEmptyDirectory();
    assertThat(DataDisk.measure(folder.resolve("gone")).fault().orElseThrow().cause())
        .contains("cannot be written to");
  }
}
