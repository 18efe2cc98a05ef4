// What has happened to the selected subscription: its errors, conflicts and operations.
import { element, fill, heading, muted, table } from "./dom.js";
import { NONE, more, time } from "./words.js";

const MOST_ERRORS = 5;
const MOST_LINES = 15;

const newestFirst = (entries) => entries.toSorted((one, other) => Date.parse(other.at) - Date.parse(one.at));

/** A killed process could not say when it died, so its successor's start stands in, if it has one. */
function error(run, runs) {
  if (run.outcome === "Failed") return { ...run, at: run.ended, when: time(run.ended) };
  const next = runs.findLast((it) => it.agent === run.agent && Date.parse(it.began) > Date.parse(run.began));
  return {
    ...run,
    at: next?.began ?? new Date().toISOString(),
    when: next ? `before ${time(next.began)}` : "and not started again",
    reason: "Interrupted",
    message: `The process ${run.instance} ended without a word: it was killed, ran out of memory, or lost Kafka. Its log may say which.`,
  };
}

/** Takes the runs of its own agent and of its publication's, each the newest first. */
export function showErrors(histories) {
  const errors = newestFirst(histories.flatMap((runs) =>
    runs.filter((run) => ["Failed", "Interrupted"].includes(run.outcome)).map((run) => error(run, runs))));
  fill("errors", heading("Recent errors"),
    errors.length === 0 && muted("None."),
    errors.slice(0, MOST_ERRORS).map((it) => element("div", { class: "error" },
      element("b", {}, it.reason), " ",
      element("small", {}, `${it.agent}, ${it.when}${it.attempts > 1 ? `, ${it.attempts} attempts` : ""}`),
      element("p", {}, it.message))),
    more(errors.length - MOST_ERRORS));
}

export function showConflicts(conflicts) {
  const rows = (it) => [["Publisher", it.publisherRow], ["Subscriber", it.subscriberRow]]
    .filter(([, row]) => row).map(([side, row]) => muted(`${side}: ${row}`));
  fill("recorded", heading("Conflicts", "what was skipped, overwritten or deleted"),
    conflicts.length === 0
      ? muted("None.")
      : table(["Time", "Table", "Row", "Change", "Cause", "Outcome"], conflicts.slice(0, MOST_LINES).map((it) =>
        [time(it.recordedAt), it.table, [it.key ?? NONE, rows(it)], it.operation, it.type, it.resolution])),
    more(conflicts.length - MOST_LINES, " of the latest, which broadsheet conflicts shows"));
}

/** Takes its own and its publication's. */
export function showOperations(operations) {
  fill("operations", heading("History", "of this subscription and its publication"),
    operations.length === 0
      ? muted("Nothing yet.")
      : table(["Time", "Of", "Operation", "By", "What"], newestFirst(operations).slice(0, MOST_LINES).map((it) =>
        [time(it.at), it.kind, it.type, it.by ?? NONE, it.message])),
    more(operations.length - MOST_LINES, ", which broadsheet history shows"));
}
