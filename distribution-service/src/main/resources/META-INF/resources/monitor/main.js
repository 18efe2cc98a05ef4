// Polls the API, and shows the topology and one subscription.
import { accessNote, get, takeToken } from "./api.js";
import { badge, element, fill, muted } from "./dom.js";
import { differs, isLate, isReady } from "./health.js";
import { showSubscription } from "./subscription.js";
import { linkTo, showTopology, sourceOf, worstFirst } from "./topology.js";
import { counted, key, time } from "./words.js";

const EVERY_MILLIS = 2000;

/** The last that was read, and `stale` with the reason once reading has failed. */
let state = { publications: [], subscriptions: [], progress: [], problems: [] };
let details = {};

/** As the link has it, which may be with or without the namespace. */
const wanted = () => new URLSearchParams(`name=${location.hash.slice(1)}`).get("name");

function selection() {
  const named = state.subscriptions.filter((it) => [wanted(), `default/${wanted()}`].includes(key(it.metadata)));
  return named.find((it) => it.metadata.deletionGracePeriodSeconds === undefined) ?? named[0];
}

/** A resource that has not been accepted has nothing. */
function about(kind, resource, route) {
  if (!resource?.metadata.generation) return [];
  const { namespace, name } = resource.metadata;
  return get(`${kind}/${encodeURIComponent(namespace)}/${encodeURIComponent(name)}/${route}`, []);
}

async function readDetails() {
  const selected = selection();
  const own = (route) => about("subscriptions", selected, route);
  const withSource = (route) => Promise.all([own(route), about("publications", selected && sourceOf(selected, state.publications), route)]);
  const [samples, tables, conflicts, histories, operations] =
    await Promise.all([own("samples"), own("tables"), own("conflicts"), withSource("history"), withSource("operations")]);
  // Another may have been chosen meanwhile.
  if (selected?.metadata.uid === selection()?.metadata.uid) {
    details = { uid: selected?.metadata.uid, samples, tables, conflicts, histories, operations: operations.flat() };
  }
}

async function read() {
  const [publications, subscriptions, progress, problems] =
    await Promise.all(["publications", "subscriptions", "progress", "problems"].map((route) => get(route)));
  state = { publications, subscriptions, progress, problems, at: Date.now() };
  // The worst is chosen once, and then stays in the link.
  if (!wanted() && subscriptions.length > 0) history.replaceState(null, "", linkTo(worstFirst(subscriptions)[0]));
  await readDetails();
}

function showHeader() {
  const { publications, subscriptions, problems, stale, at } = state;
  const some = (resources, test, what) => resources.some(test) && [" ", badge("bad", `${resources.filter(test).length} ${what}`)];
  const contact = at ? `Stale: no contact since ${time(at)}` : "No contact";
  fill("summary", stale ? badge("bad", contact) : [
    `${subscriptions.filter(isReady).length} of ${counted(subscriptions.length, "subscription")} ready`,
    some([...publications, ...subscriptions], (it) => it.status.phase === "Stopped", "stopped"),
    some(subscriptions, isLate, "behind"),
    some(subscriptions, differs, "with rows that differ"),
  ]);
  fill("access", stale ? "" : accessNote());
  const lost = `The distribution service does not answer (${stale}).${at ? ` What is shown is from ${time(at)}.` : ""}`;
  fill("problems", (stale ? [lost] : problems).map((problem) => element("p", {}, problem)));
  document.title = `${stale ? "Stale: " : ""}Replication Monitor`;
  document.body.classList.toggle("stale", Boolean(stale));
}

function show() {
  const selected = selection();
  showHeader();
  if (!state.at) return;
  showTopology(state, selected);
  document.getElementById("subscription").hidden = !selected;
  if (selected) {
    const pass = state.progress.find((it) => key(it) === key(selected.metadata))?.pass;
    showSubscription(selected, pass, details.uid === selected.metadata.uid ? details : {}, Boolean(state.stale));
  } else {
    fill("health", wanted() !== "" && [
      element("h2", {}, `There is no subscription ${wanted()}`),
      muted("It may have been deleted, or the link may be another installation's."),
    ]);
  }
}

async function showAfter(reading) {
  try {
    await reading();
  } catch (error) {
    state.stale = error.message;
  }
  show();
}

/** Scrolling leaves the focus on the link, so the keyboard goes on from there. */
function bringIntoView() {
  const detail = document.getElementById("detail");
  const { top } = detail.getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) detail.scrollIntoView();
}

takeToken();
addEventListener("hashchange", () => {
  takeToken();
  show();
  bringIntoView();
  showAfter(readDetails);
});
// A link that is already chosen changes no hash.
document.getElementById("topology").addEventListener("click", ({ target }) => {
  if (target.closest("a")?.hash === location.hash) setTimeout(bringIntoView);
});
["search", "table-search"].forEach((id) => document.getElementById(id).addEventListener("input", show));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", show);

const linked = wanted() !== "";
await showAfter(read);
if (linked) bringIntoView();
for (;;) {
  await new Promise((resolve) => setTimeout(resolve, EVERY_MILLIS));
  await showAfter(read);
}
