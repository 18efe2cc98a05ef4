package dev.broadsheet.system;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.broadsheet.model.fault.Fault;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The module rules of docs/architecture.md. A rule that matches no class fails too. */
class ModuleRulesTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter().importPackages("dev.broadsheet");
  private static final List<String> MODULES =
      List.of(
          "model",
          "scratch",
          "resources",
          "jdbc",
          "postgres",
          "sqlserver",
          "runtime",
          "capture",
          "distribution",
          "apply",
          "cli");

  @ParameterizedTest
  @CsvSource({
    "model, ''",
    "scratch, model",
    "resources, model",
    "jdbc, model",
    "postgres, model jdbc",
    "sqlserver, model scratch jdbc",
    "runtime, model scratch resources",
    "capture, model scratch resources runtime",
    "distribution, model resources runtime",
    "apply, model resources runtime",
    "cli, model resources runtime sqlserver"
  })
  void moduleUsesOnlyThoseBelowIt(String module, String allowed) {
    forbid(
        module,
        MODULES.stream()
            .filter(other -> !other.equals(module) && !allowed.contains(other))
            .map(other -> "dev.broadsheet." + other + "..")
            .toArray(String[]::new));
  }

  @Test
  void onlyTheCommandsForItsFilesKnowAnEngine() {
    noClasses()
        .that()
        .resideInAPackage("dev.broadsheet.cli..")
        .and()
        .resideOutsideOfPackages("dev.broadsheet.cli.log", "dev.broadsheet.cli.migrate")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.broadsheet.sqlserver..")
        .check(CLASSES);
  }

  @Test
  void everyFaultComesFromAReason() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.broadsheet.model..")
        .and()
        .resideOutsideOfPackage("dev.broadsheet.system..")
        .should()
        .callConstructor(
            Fault.class,
            Fault.Severity.class,
            String.class,
            String.class,
            String.class,
            String.class)
        .check(CLASSES);
  }

  @Test
  void modelDoesNoInputOrOutput() {
    forbid(
        "model",
        "java.net..",
        "java.nio.file..",
        "java.nio.channels..",
        "java.sql..",
        "org.apache.kafka..",
        "io.quarkus..");
  }

  @ParameterizedTest
  @ValueSource(strings = {"jdbc", "postgres", "sqlserver"})
  void enginesKnowNothingOfKafkaOrTheFramework(String module) {
    forbid(module, "org.apache.kafka..", "io.quarkus..", "io.smallrye..", "jakarta..");
  }

  @ParameterizedTest
  @ValueSource(strings = {"resources", "runtime", "capture", "distribution", "apply"})
  void onlyEnginesTalkToDatabases(String module) {
    forbid(module, "java.sql..", "javax.sql..", "org.postgresql..", "com.microsoft..");
  }

  private static void forbid(String module, String... packages) {
    noClasses()
        .that()
        .resideInAPackage("dev.broadsheet." + module + "..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(packages)
        .check(CLASSES);
  }
}
