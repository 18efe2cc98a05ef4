// The selected subscription, in depth.
import { draw } from "./charts.js";
import { element, fill, muted, table } from "./dom.js";
import { badge, count, counted, duration, label, remarks, time } from "./words.js";

const MOST_ERRORS = 5;

function figure(id, title, value, note) {
  return element("section", { id }, element("h3", {}, title), element("p", { class: "value" }, value), muted(note));
}

function recorded({ deletedRows = 0, overwrittenRows = 0 }) {
  const kept = "kept in broadsheet.conflict";
  if (deletedRows + overwrittenRows === 0) return kept;
  return `${kept}, with the rows deleted (${count(deletedRows)}) and overwritten (${count(overwrittenRows)}) unasked`;
}

function catchUp(seconds) {
  if (seconds === undefined) return "commands";
  if (seconds === 0) return "commands; keeping up";
  return seconds === Infinity ? "commands; not catching up" : `commands; ${duration(seconds)} to catch up`;
}

function passParts(pass) {
  const state = (part) => (part.finished ? "Done" : part.rows > 0 ? "Under way" : "Waiting");
  return [
    element("h3", {}, pass.kind, " ", element("small", {}, `${pass.finishedTables} of ${counted(pass.tables, "table")}, ${counted(pass.rows, "row")}`)),
    element("progress", { max: pass.tables, value: pass.finishedTables }),
    table(["Table", "Rows", "State"], pass.parts.map((part) => [part.table, count(part.rows), state(part)])),
    pass.tables > pass.parts.length && muted(`And ${pass.tables - pass.parts.length} more.`),
  ];
}

function errorParts(history) {
  const errors = history
    .filter((run) => run.outcome === "Failed")
    .sort((one, other) => new Date(other.ended) - new Date(one.ended))
    .slice(0, MOST_ERRORS);
  return errors.length === 0 ? muted("None.") : errors.map((run) => element("div", { class: "error" },
    element("b", {}, run.reason), " ",
    element("small", {}, `${run.agent}, ${time(run.ended)}${run.attempts > 1 ? `, ${run.attempts} attempts` : ""}`),
    element("p", {}, run.message)));
}

function validationParts(validation) {
  if (!validation) return muted("None yet. Run broadsheet validate.");
  const { result, finishedAt, comparedRows, differingRows, repairedRows, sample, message } = validation;
  const tone = { Match: "good", Running: "busy" }[result] ?? "bad";
  return [
    element("p", {}, element("span", { class: `badge ${tone}` }, result), " ",
      finishedAt ? `${counted(comparedRows, "row")} compared, ${count(differingRows)} differing, ${count(repairedRows)} repaired. ${time(finishedAt)}` : ""),
    message === undefined ? undefined : element("p", {}, message),
    sample.length > 0 && table(["Table", "Key", "Row"], sample.map((row) => [row.table, row.key ?? "not shown", row.kind])),
  ];
}

/** Takes the runs of its own agent and of its publication's. */
export function showSubscription(subscription, samples, pass, history) {
  const { metadata, status } = subscription;
  fill("health", element("div", { class: "title" }, element("h2", {}, label(metadata)), badge(subscription)), remarks(subscription));
  fill("figures",
    figure("rate", "Throughput", count(samples.latest.throughput), "rows a second"),
    figure("behind", "Latency", duration(status.latencySeconds), "commit to subscriber"),
    figure("backlog", "Backlog", count(status.undistributedCommands), catchUp(samples.catchUp)),
    figure("conflicts", "Conflicts", count(status.conflicts), recorded(status)));
  fill("pass", pass && passParts(pass));
  fill("errors", element("h3", {}, "Recent errors"), errorParts(history));
  fill("validation", element("h3", {}, "Last validation"), validationParts(status.validation));
  draw(samples);
}
