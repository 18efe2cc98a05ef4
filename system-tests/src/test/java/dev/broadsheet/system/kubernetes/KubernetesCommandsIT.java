package dev.broadsheet.system.kubernetes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.broadsheet.system.cli.Command;
import dev.broadsheet.system.harness.Await;
import dev.broadsheet.system.harness.Database;
import dev.broadsheet.system.harness.Project;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** The commands for a bad night, acting through kubectl on real pods. */
@Isolated
class KubernetesCommandsIT {
  private static final String COPY = Kubectl.NAMESPACE + "/copy";

  @Test
  void subscriptionIsTakenThroughAStopAndEachStepIsAnEvent() throws Exception {
    try (Site site = new Site()) {
      site.install();
      Database publisher =
          site.newPublisher()
              .run(
                  "CREATE TABLE t (id int PRIMARY KEY, n int)",
                  "INSERT INTO t SELECT generate_series(1, 9), 0");
      Database subscriber = site.newSubscriber();
      Site.replicate("sales", publisher, subscriber);
      assertThat(new Command("pause", "copy").finish(2))
          .as("the context's namespace is another")
          .contains("The nearest is " + COPY + ".");

      assertThat(new Command("pause", COPY).finish(0)).contains("Acting on the Kubernetes context");
      subscriber.run("DELETE FROM t WHERE id <= 2");
      publisher.run("UPDATE t SET n = 1 WHERE id = 1", "ALTER TABLE t ADD note text");
      new Command("sync", "publication", Kubectl.NAMESPACE + "/sales").finish(0);
      assertThat(new Command("resume", COPY).finish(1)).contains("RowNotFound", "(id = 1)");
      assertThat(new Command("status", "--check").finish(1))
          .contains("Not well: Subscription " + COPY);

      String skip = Kubectl.get("bsub/copy").at("/status/remedies/2").asText();
      Command.pasted(Project.file(".") + "/" + skip).finish(0);
      assertThat(new Command("validate", COPY).finish(1)).contains("rows differ: 2");
      assertThat(new Command("repair", COPY, "--table", "public.t").finish(0))
          .contains("rows corrected: 2");
      new Command("reinitialize", "publication", Kubectl.NAMESPACE + "/sales").finish(0);
      new Command("retry", COPY).finish(0);
      assertThat(subscriber.rows("SELECT * FROM t"))
          .containsExactlyInAnyOrderElementsOf(publisher.rows("SELECT * FROM t"));
      assertThat(new Command("tables", COPY).finish(0))
          .containsPattern("public.t +Streaming +\\S+ s +9 +0 +1 +0");
      assertThat(new Command("conflicts", COPY).finish(0))
          .contains("Skipped: UPDATE of public.t, Requested");
      new Command("status", "--check").finish(0);

      Kubectl.run("scale --replicas=0 deployment/broadsheet-distribution");
      Kubectl.run(
          "wait --for=delete --timeout=60s pod -l app.kubernetes.io/name=broadsheet-distribution");
      try {
        assertThat(new Command("status", "--check").finish(2))
            .contains(COPY, "these statuses may be old");
      } finally {
        Kubectl.run("scale --replicas=1 deployment/broadsheet-distribution");
      }
      Kubectl.awaitRollouts();

      assertThat(new Command("delete", "subscription", COPY).finish(0)).contains("deleted.");
      Await.until(
          () ->
              assertThat(
                      Kubectl.get("events --field-selector involvedObject.name=copy")
                          .findValuesAsText("message"))
                  .containsOnlyOnce(
                      "A pause is asked for. By " + System.getProperty("user.name") + ".",
                      "It has been deleted.")
                  .anyMatch(it -> it.startsWith("A skip of "))
                  .anyMatch(it -> it.contains("added column note"))
                  .anyMatch(it -> it.startsWith("It is being deleted. By "))
                  .noneMatch(it -> it.contains("(id = ")));
      assertThat(new Command("history", COPY).finish(0))
          .contains("A repair of public.t is asked for.");
    }
  }
}
