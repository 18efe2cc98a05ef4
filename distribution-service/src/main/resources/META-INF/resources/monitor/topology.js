// Each publication, with the subscriptions that follow it. The worst come first.
import { element, fill, muted } from "./dom.js";
import { badges, needsAttention, remarks, severity } from "./health.js";
import { count, counted, duration, isSought, key, label } from "./words.js";

export const linkTo = (subscription) => `#${encodeURIComponent(key(subscription.metadata))}`;

/** Those that are equally well keep their order. */
export const worstFirst = (resources) => resources.toSorted((one, other) => severity(other) - severity(one));

/** One that writes back follows its publication's hub. */
export function sourceOf({ metadata, spec }, publications) {
  const named = (name) => publications.find((it) => key(it.metadata) === key({ ...metadata, name }));
  return (spec?.writeBack && named(`${spec.publication}_hub`)) || named(spec?.publication);
}

const targetOf = ({ spec }) => `${spec?.subscriber?.secretName ?? spec?.messages?.topic ?? ""}${spec?.site ? ` at ${spec.site}` : ""}`;

/** One that is being deleted may have the name of a later one. */
const identity = ({ metadata }) => metadata.uid ?? key(metadata);

const marked = (resource, stale) => (!stale && needsAttention(resource) ? "attention" : "");

function leaf(subscription, selected, stale) {
  const { metadata, status } = subscription;
  return element("li", { "data-key": identity(subscription) },
    element("a", { href: linkTo(subscription), "aria-current": subscription === selected, class: marked(subscription, stale) },
      element("div", { class: "title" }, element("b", {}, label(metadata)), badges(subscription, stale)),
      muted(`to ${targetOf(subscription)}`),
      muted(`${duration(status.latencySeconds)} behind, ${count(status.undistributedCommands)} waiting`)));
}

function root(publication, stale) {
  const { metadata, spec, status } = publication;
  return element("div", { class: `publication ${marked(publication, stale)}` },
    element("div", { class: "title" }, element("b", {}, label(metadata)), badges(publication, stale)),
    spec && muted(`${spec.type}${spec.nodeId ? `, node ${spec.nodeId}` : ""}, from ${spec.publisher.secretName}`),
    muted(`${counted(status.commands, "command")} stored`),
    remarks(publication));
}

export function showTopology({ publications, subscriptions, stale }, selected) {
  const sought = worstFirst(subscriptions).filter((it) => isSought("search", label(it.metadata), targetOf(it), it.spec?.publication));
  const sources = new Map(sought.map((it) => [it, sourceOf(it, publications)]));
  const branches = [...publications, undefined]
    .map((publication) => ({ publication, leaves: sought.filter((it) => sources.get(it) === publication) }))
    .filter(({ publication, leaves }) => leaves.length > 0 || (publication && isSought("search", label(publication.metadata))));
  const worst = ({ publication, leaves }) => Math.max(...[publication, leaves[0]].filter(Boolean).map(severity));
  fill("topology",
    branches.toSorted((one, other) => worst(other) - worst(one)).map(({ publication, leaves }) =>
      element("section", { "data-key": publication ? identity(publication) : "none" },
        publication ? root(publication, stale) : muted("Without a publication"),
        element("ul", {}, leaves.map((it) => leaf(it, selected, stale))))),
    branches.length === 0 && muted(publications.length + subscriptions.length === 0
      ? "There are no resources yet. Write a Publication and a Subscription, or run broadsheet init."
      : "Nothing has that name."));
}
