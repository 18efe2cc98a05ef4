package dev.broadsheet.runtime;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.AclEntry;
import java.nio.file.attribute.AclEntryFlag;
import java.nio.file.attribute.AclEntryPermission;
import java.nio.file.attribute.AclEntryType;
import java.nio.file.attribute.AclFileAttributeView;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Set;

/**
 * Folders and files that only their owner can open, before anything is put into them. On Windows
 * that takes an access control list in the place of a mode.
 */
public final class PrivateFiles {
  private static final Set<PosixFilePermission> FOLDER =
      PosixFilePermissions.fromString("rwx------");
  private static final Set<PosixFilePermission> FILE = PosixFilePermissions.fromString("rw-------");

  private PrivateFiles() {}

  /** Creates a folder, or closes the one that is there. */
  public static Path folder(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder, mode(folder, FOLDER));
    }
    return close(folder);
  }

  /** Takes every right to a file or folder away from all but its owner. */
  public static Path close(Path path) throws IOException {
    boolean folder = Files.isDirectory(path);
    if (hasModes(path)) {
      Set<PosixFilePermission> wanted = folder ? FOLDER : FILE;
      return Files.getPosixFilePermissions(path).equals(wanted)
          ? path
          : Files.setPosixFilePermissions(path, wanted);
    }
    AclEntry.Builder owner =
        AclEntry.newBuilder()
            .setType(AclEntryType.ALLOW)
            .setPrincipal(Files.getOwner(path))
            .setPermissions(AclEntryPermission.values());
    if (folder) {
      owner.setFlags(AclEntryFlag.FILE_INHERIT, AclEntryFlag.DIRECTORY_INHERIT);
    }
    Files.getFileAttributeView(path, AclFileAttributeView.class).setAcl(List.of(owner.build()));
    return path;
  }

  /** Replaces a file in one step. */
  public static Path write(Path file, String content) throws IOException {
    Path draft =
        Files.createTempFile(file.toAbsolutePath().getParent(), null, ".new", mode(file, FILE));
    try {
      Files.writeString(close(draft), content, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
      return Files.move(
          draft, file, StandardCopyOption.ATOMIC_MOVE, StandardCopyOption.REPLACE_EXISTING);
    } finally {
      Files.deleteIfExists(draft);
    }
  }

  private static FileAttribute<?>[] mode(Path path, Set<PosixFilePermission> mode) {
    return hasModes(path)
        ? new FileAttribute<?>[] {PosixFilePermissions.asFileAttribute(mode)}
        : new FileAttribute<?>[0];
  }

  private static boolean hasModes(Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix");
  }
}
