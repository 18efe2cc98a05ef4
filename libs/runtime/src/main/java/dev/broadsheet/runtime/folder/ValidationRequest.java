package dev.broadsheet.runtime.folder;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Stands for a subscription's annotation broadsheet.dev/validate. */
public record ValidationRequest(String namespace, String name, String value) {
  private static final String PREFIX = ".validate-";

  public RequestFile writeTo(Path folder) throws IOException {
    return new RequestFile(folder, PREFIX, namespace, name, value);
  }

  static List<ValidationRequest> among(Path folder, List<String> files) {
    return RequestFile.read(folder, files, PREFIX, 3)
        .map(it -> new ValidationRequest(it.get(0), it.get(1), it.get(2)))
        .toList();
  }
}
