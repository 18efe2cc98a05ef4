// The selected subscription, in depth.
import { draw } from "./charts.js";
import { badge, element, fill, heading, muted, table } from "./dom.js";
import { badges, isLate, remarks } from "./health.js";
import { showConflicts, showErrors, showOperations } from "./records.js";
import { showTables } from "./tables.js";
import { count, counted, duration, label, more, time } from "./words.js";

const MOST_PARTS = 10;

function figure(id, title, value, note, alarming) {
  return element("section", { id, class: alarming ? "attention" : "" }, heading(title), element("p", { class: "value" }, value), muted(note));
}

function recorded({ deletedRows = 0, overwrittenRows = 0 }) {
  const kept = "kept in broadsheet.conflict";
  if (deletedRows + overwrittenRows === 0) return kept;
  return `${kept}, with the rows deleted (${count(deletedRows)}) and overwritten (${count(overwrittenRows)}) unasked`;
}

function heads({ trend, catchUpSeconds }) {
  return {
    KeepingUp: "commands. Keeping up",
    FallingBehind: "commands. Falling behind",
    CatchingUp: `commands. About ${duration(catchUpSeconds)} to catch up`,
  }[trend] ?? "commands";
}

/** The bar follows the rows, if it is known how many there are. */
function passParts({ kind, tables, finishedTables, rows, expectedRows, secondsLeft, parts }) {
  const state = (part) => (part.finished ? "Done" : part.rows > 0 ? "Under way" : "Waiting");
  const shown = parts.slice(0, MOST_PARTS);
  return [
    heading(kind, [
      `${finishedTables} of ${counted(tables, "table")}`,
      expectedRows ? `${count(rows)} of about ${counted(expectedRows, "row")}` : counted(rows, "row"),
      secondsLeft !== undefined && `about ${duration(Math.max(1, secondsLeft))} left`,
    ].filter(Boolean).join(", ")),
    element("progress", expectedRows ? { max: expectedRows, value: rows } : { max: tables, value: finishedTables }),
    table(["Table", "Rows", "State"], shown.map((part) => [part.table, count(part.rows), state(part)])),
    more(tables - shown.length),
  ];
}

function validationParts(validation, stale) {
  if (!validation) return muted("None yet. Run broadsheet validate.");
  const { result, finishedAt, comparedRows, differingRows, repairedRows, sample, message } = validation;
  const tone = stale ? "idle" : { Match: "good", Running: "busy" }[result] ?? "bad";
  return [
    element("p", {}, badge(tone, result), " ",
      finishedAt && `${counted(comparedRows, "row")} compared, ${count(differingRows)} differing, ${count(repairedRows)} repaired. ${time(finishedAt)}`),
    message && element("p", {}, message),
    sample.length > 0 && table(["Table", "Key", "Row"], sample.map((row) => [row.table, row.key ?? "not shown", row.kind])),
    more(differingRows + repairedRows - sample.length),
  ];
}

/** Takes what has been read of it besides its status, if anything has yet. */
export function showSubscription(subscription, pass, details, stale) {
  const { metadata, status } = subscription;
  const { samples = [], tables = [], conflicts = [], histories = [], operations = [] } = details;
  fill("health", element("div", { class: "title" }, element("h2", {}, label(metadata)), badges(subscription, stale)), remarks(subscription));
  fill("figures",
    figure("rate", "Throughput", count(samples.at(-1)?.rowsPerSecond), "rows a second"),
    figure("behind", "Latency", duration(status.latencySeconds), "commit to subscriber", !stale && isLate(subscription)),
    figure("backlog", "Backlog", count(status.undistributedCommands), heads(stale ? {} : status)),
    figure("conflicts", "Conflicts", count(status.conflicts), recorded(status)));
  fill("pass", pass && passParts(pass));
  fill("validation", heading("Last validation"), validationParts(status.validation, stale));
  showErrors(histories);
  showTables(tables, status.tables);
  showConflicts(conflicts);
  showOperations(operations);
  draw(samples);
}
