// The selected subscription's tables.
import { badge, fill, muted, table } from "./dom.js";
import { NONE, count, duration, isSought, more, time } from "./words.js";

const SHOWN = 25;

const STATES = ["pending", "copying", "repairing", "catchingUp", "streaming", "removed"];

function validation(last) {
  if (!last) return NONE;
  const result = last.repairedRows > 0 ? `${count(last.repairedRows)} repaired` : "Match";
  return [last.differingRows > 0 ? badge("bad", `${count(last.differingRows)} differ`) : result, ` ${time(last.finishedAt)}`];
}

function line({ table: name, state, lagSeconds, rowsCopied, rowsExpected, activity }) {
  return [
    name,
    state,
    duration(lagSeconds),
    state === "Copying" ? `${count(rowsCopied)} of ${count(rowsExpected)}` : count(activity.rows),
    ...[activity.inserts, activity.updates, activity.deletes].map(count),
    activity.changesPerSecond.toLocaleString("en", { maximumFractionDigits: 1 }),
    time(activity.lastChange),
    count(activity.conflicts),
    validation(activity.validation),
  ];
}

/** The service has put them in order. */
export function showTables(tables, summary = {}) {
  const sought = tables.filter((it) => isSought("table-search", it.table));
  const all = STATES.reduce((sum, state) => sum + (summary[state] ?? 0), 0);
  fill("tables",
    sought.length === 0
      ? muted(tables.length === 0 ? "None is known yet." : "None has that name.")
      : table(["Table", "State", "Behind", "Rows", "Inserts", "Updates", "Deletes", "Per second", "Last change", "Conflicts", "Last validation"],
        sought.slice(0, SHOWN).map(line)),
    more(sought.length - SHOWN, ", which the search finds"),
    tables.length > 0 && more(all - tables.length, ", which are too many to list"));
}
