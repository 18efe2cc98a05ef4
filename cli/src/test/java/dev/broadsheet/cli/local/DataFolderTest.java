package dev.broadsheet.cli.local;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.runtime.http.ApiToken;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataFolderTest {
  @TempDir Path folder;

  @Test
  void tokenLastsOverRestartsAndIsReplacedOnceItsFileIsGone() throws IOException {
    ApiToken first = open();
    assertThat(open()).isEqualTo(first);

    Files.delete(folder.resolve("api-token"));
    assertThat(open()).isNotEqualTo(first);
  }

  @Test
  void folderThatHoldsOtherThingsStaysOpenAndOnlyOursAreClosed() throws IOException {
    Path theirs = Files.createDirectory(folder.resolve("reports"));
    Path kafka = Files.createDirectory(folder.resolve("kafka"));
    for (Path it : List.of(folder, theirs, kafka)) {
      Files.setPosixFilePermissions(it, PosixFilePermissions.fromString("rwxr-xr-x"));
    }

    open();

    assertThat(List.of(mode(folder), mode(theirs))).containsOnly("rwxr-xr-x");
    assertThat(List.of(mode(kafka), mode(folder.resolve("scratch")))).containsOnly("rwx------");
    assertThat(mode(folder.resolve("api-token"))).isEqualTo("rw-------");
  }

  private ApiToken open() throws IOException {
    try (DataFolder data = new DataFolder(folder)) {
      return data.token();
    }
  }

  private static String mode(Path path) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(path));
  }
}
