package dev.broadsheet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.AclEntry;
import java.nio.file.attribute.AclFileAttributeView;
import java.util.List;
import org.junit.jupiter.api.Test;

class PrivateFilesTest {
  /** An in-memory file system stands for Windows's. */
  @Test
  void withoutModesOnlyTheOwnerIsOnTheAccessList() throws IOException {
    try (FileSystem windows =
        Jimfs.newFileSystem(
            Configuration.windows().toBuilder()
                .setAttributeViews("basic", "owner", "acl")
                .build())) {
      Path folder = PrivateFiles.folder(windows.getPath("C:\\data\\broadsheet"));
      PrivateFiles.write(folder.resolve("token"), "old");
      Path file = PrivateFiles.write(folder.resolve("token"), "new");

      assertThat(Files.readString(file)).isEqualTo("new");
      for (Path it : List.of(folder, file)) {
        assertThat(Files.getFileAttributeView(it, AclFileAttributeView.class).getAcl())
            .map(AclEntry::principal)
            .containsExactly(Files.getOwner(it));
      }
    }
  }
}
