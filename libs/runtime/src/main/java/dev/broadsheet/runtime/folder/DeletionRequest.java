package dev.broadsheet.runtime.folder;

import dev.broadsheet.protocol.catalog.Kind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Ends a resource that is no longer in the folder, without the delay. It goes by the UID, so it
 * cannot reach a later resource of the same name.
 *
 * @param abandon whether it is to go even if its database cannot be cleaned
 */
public record DeletionRequest(Kind kind, UUID uid, boolean abandon) {
  private static final String PREFIX = ".delete-";

  public RequestFile writeTo(Path folder) throws IOException {
    return new RequestFile(folder, PREFIX, kind.name(), uid.toString(), Boolean.toString(abandon));
  }

  static List<DeletionRequest> among(Path folder, List<String> files) {
    return RequestFile.read(folder, files, PREFIX, 3).flatMap(it -> parse(it).stream()).toList();
  }

  private static Optional<DeletionRequest> parse(List<String> fields) {
    try {
      return Optional.of(
          new DeletionRequest(
              Kind.valueOf(fields.get(0)),
              UUID.fromString(fields.get(1)),
              Boolean.parseBoolean(fields.get(2))));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }
}
