package dev.broadsheet.runtime.secret;

import dev.broadsheet.engine.Engine;
import java.util.List;
import java.util.ServiceLoader;

/** The engines that this service was built with. */
public final class Engines {
  private static final List<Engine> ALL =
      ServiceLoader.load(Engine.class).stream().map(ServiceLoader.Provider::get).toList();

  private Engines() {}

  public static List<Engine> all() {
    return ALL;
  }
}
