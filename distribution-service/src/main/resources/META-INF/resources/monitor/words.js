// Numbers and names, as the page puts them.
import { muted } from "./dom.js";

export const NONE = "–";

export const count = (number) => (number === undefined ? NONE : Math.round(number).toLocaleString("en"));

export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export const time = (instant) => (instant === undefined ? NONE : new Date(instant).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" }));

export function duration(seconds) {
  if (seconds === undefined) return NONE;
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 120) return `${Number(seconds.toFixed(1))} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** Marks a list that has been cut. */
export const more = (number, where = "") => number > 0 && muted(`And ${count(number)} more${where}.`);

export const key = ({ namespace, name }) => `${namespace}/${name}`;

export const label = ({ namespace, name }) => (namespace === "default" ? name : `${namespace}/${name}`);

/** Whether any of some texts has what is typed in a search field. */
export function isSought(field, ...texts) {
  const sought = document.getElementById(field).value.trim().toLowerCase();
  return texts.some((text) => text?.toLowerCase().includes(sought));
}
