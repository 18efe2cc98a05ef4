// What a resource's status amounts to.
import { badge, element } from "./dom.js";
import { duration } from "./words.js";

/** As in the alert BroadsheetLagging, and in status --check. */
const LATE_SECONDS = 60;

const condition = (resource) => resource.status.conditions[0];

export const isReady = (resource) => condition(resource).status === "True";

/** One with a schedule is behind by design. */
export const isLate = ({ status }) => status.phase !== "Scheduled" && status.latencySeconds > LATE_SECONDS;

export const differs = ({ status }) => status.validation?.differingRows > 0 || status.tables?.differing > 0;

/** The higher, the worse. */
export function severity(resource) {
  const { phase } = resource.status;
  const worstFirst = [phase === "Stopped", phase === "Retrying", differs(resource), isLate(resource), !isReady(resource), true];
  return worstFirst.length - 1 - worstFirst.indexOf(true);
}

export const needsAttention = (resource) => severity(resource) > 1;

/** Takes whether contact has been lost, in which case nothing may look current. */
export function badges(resource, stale) {
  const { phase, latencySeconds } = resource.status;
  const idle = ["Paused", "Retired"].includes(phase) || needsAttention(resource);
  const tone = { Stopped: "bad", Retrying: "busy" }[phase] ?? (idle ? "idle" : isReady(resource) ? "good" : "busy");
  const all = [[tone, phase], isLate(resource) && ["bad", `${duration(latencySeconds)} behind`], differs(resource) && ["bad", "Rows differ"]].filter(Boolean);
  return element("span", { class: "badges" },
    stale ? badge("idle", `Stale: was ${all.map(([, text]) => text).join(", ")}`) : all.map((it) => badge(...it)));
}

/** Each command stands on a line of its own, where the text names it or else last. */
function withCommands(text, [command, ...others]) {
  if (command === undefined) return text;
  const [before, ...after] = text.split(`\`${command}\``);
  const line = element("code", { class: "command" }, command);
  return after.length === 0
    ? [withCommands(text, others), line]
    : [before, line, withCommands(after.join(command).replace(/^[.,;]? ?/, ""), others)];
}

/** Why it is not ready, the commands that lead on, and its notices. */
export function remarks(resource) {
  const { reason, message } = condition(resource);
  const { remedies = [], notices = [] } = resource.status;
  return [
    (message !== "" || remedies.length > 0) && element("p", { class: "remark" },
      message === "" ? "To correct the rows that differ:" : [element("b", {}, reason), " "],
      withCommands(message, remedies)),
    notices.map((notice) => element("p", { class: "remark muted" }, notice)),
  ];
}
