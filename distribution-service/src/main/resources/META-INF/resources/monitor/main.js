// Polls the API, and shows the topology and one subscription.
import { accessNote, get, takeToken } from "./api.js";
import { element, fill } from "./dom.js";
import { Samples } from "./samples.js";
import { showSubscription } from "./subscription.js";
import { showTopology, sourceOf } from "./topology.js";
import { counted, isReady, key, time } from "./words.js";

const EVERY_MILLIS = 2000;

let state;
let samples = new Map();

/** A resource that has not been accepted has none. */
function history(kind, resource) {
  if (!resource?.metadata.generation) return [];
  const { namespace, name } = resource.metadata;
  return get(`${kind}/${encodeURIComponent(namespace)}/${encodeURIComponent(name)}/history`);
}

const passOf = (subscription) => state.progress.find((it) => key(it) === key(subscription.metadata))?.pass;

function selection() {
  const { subscriptions } = state;
  return subscriptions.find((it) => `#${encodeURIComponent(key(it.metadata))}` === location.hash)
    ?? subscriptions.find((it) => !isReady(it))
    ?? subscriptions[0];
}

async function read() {
  const [publications, subscriptions, progress, problems] =
    await Promise.all(["publications", "subscriptions", "progress", "problems"].map(get));
  state = { publications, subscriptions, progress, problems, at: Date.now() };
  samples = new Map(subscriptions.map((it) => [key(it.metadata), samples.get(key(it.metadata)) ?? new Samples()]));
  subscriptions.forEach((it) => samples.get(key(it.metadata)).add(it.status, passOf(it), state.at));
}

async function show() {
  const { publications, subscriptions, problems } = state;
  const selected = selection();
  fill("summary", `${subscriptions.filter(isReady).length} of ${counted(subscriptions.length, "subscription")} ready`);
  fill("access", accessNote());
  fill("problems", problems.map((problem) => element("p", {}, problem)));
  showTopology(publications, subscriptions, selected);
  const runs = await Promise.all([
    history("subscriptions", selected),
    history("publications", selected && sourceOf(selected, publications)),
  ]);
  // Another may have been chosen meanwhile.
  if (selected === selection()) {
    document.getElementById("subscription").hidden = !selected;
    if (selected) showSubscription(selected, samples.get(key(selected.metadata)), passOf(selected), runs.flat());
  }
}

async function attempt(work) {
  try {
    await work();
    document.body.classList.remove("stale");
  } catch (error) {
    document.body.classList.add("stale");
    const age = state ? ` What is shown is from ${time(state.at)}.` : "";
    fill("problems", element("p", {}, `The distribution service does not answer (${error.message}).${age}`));
  }
}

takeToken();
addEventListener("hashchange", () => {
  takeToken();
  attempt(show);
});

for (;;) {
  await attempt(() => read().then(show));
  await new Promise((resolve) => setTimeout(resolve, EVERY_MILLIS));
}
