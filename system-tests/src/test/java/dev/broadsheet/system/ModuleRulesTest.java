package dev.broadsheet.system;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.broadsheet.engine.connection.Finding;
import dev.broadsheet.model.fault.Fault;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The module rules of docs/internals/architecture.md. A rule that matches no class fails too. */
class ModuleRulesTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.broadsheet");
  private static final List<String> MODULES =
      List.of(
          "model",
          "engine",
          "resources",
          "protocol",
          "compare",
          "multiwriter",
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
    "engine, model",
    "resources, model",
    "protocol, model resources",
    "compare, model engine",
    "multiwriter, model engine",
    "jdbc, model engine multiwriter",
    "postgres, model engine compare multiwriter jdbc",
    "sqlserver, model engine compare multiwriter jdbc",
    "runtime, model engine resources protocol",
    "capture, model engine resources protocol compare runtime",
    "distribution, model engine resources protocol runtime",
    "apply, model engine resources protocol compare multiwriter runtime",
    "cli, model engine resources protocol runtime sqlserver"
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
  void noPackagesFormACycle() {
    slices().matching("dev.broadsheet.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  @Test
  void oneWayCodeKnowsNothingOfSeveralWriters() {
    noClasses()
        .that()
        .resideOutsideOfPackage("..multiwriter..")
        .and()
        .haveNameNotMatching(
            ".*\\.(ApplyPlanner|ServerKeys|(Postgres|SqlServer)(Engine|Subscriber))(\\$.*)?")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("..multiwriter..")
        .check(CLASSES);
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
        // An error among findings was itself made from a reason.
        .doNotBelongToAnyOf(Finding.class)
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

  @ParameterizedTest
  @ValueSource(strings = {"model", "protocol"})
  void valuesAndTheirFormatsDoNoInputOrOutput(String module) {
    forbid(
        module,
        "java.net..",
        "java.nio.file..",
        "java.nio.channels..",
        "java.sql..",
        "org.apache.kafka..",
        "io.quarkus..");
  }

  @ParameterizedTest
  @ValueSource(strings = {"engine", "compare", "multiwriter", "jdbc", "postgres", "sqlserver"})
  void enginesKnowNothingOfKafkaOrTheFramework(String module) {
    forbid(module, "org.apache.kafka..", "io.quarkus..", "io.smallrye..", "jakarta..");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "engine",
        "resources",
        "protocol",
        "compare",
        "multiwriter",
        "runtime",
        "capture",
        "distribution",
        "apply"
      })
  void onlyEnginesTalkToDatabases(String module) {
    forbid(module, "java.sql..", "javax.sql..", "org.postgresql..", "com.microsoft..");
  }

  @ParameterizedTest
  @ValueSource(strings = {"capture", "distribution", "apply"})
  void servicesTakeTheTimeFromTheirClock(String service) {
    noClasses()
        .that()
        .resideInAPackage("dev.broadsheet." + service + "..")
        .should()
        .callMethod(Instant.class, "now")
        .orShould()
        .callMethod(Clock.class, "systemUTC")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .check(CLASSES);
  }

  /** A native build runs static initializers on the builder's machine. */
  @Test
  void noConstantDependsOnTheHeapTheClockOrChance() {
    assertThat(
            CLASSES.stream()
                .flatMap(it -> it.getStaticInitializer().stream())
                .flatMap(it -> it.getMethodCallsFromSelf().stream())
                .map(it -> it.getTarget().getFullName()))
        .isNotEmpty()
        .noneMatch(
            it ->
                it.matches(
                    ".*(lang.Runtime\\..*|(RowLimit.bytes|UUID.randomUUID|Instant.now|System.nanoTime)\\(\\))"));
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
