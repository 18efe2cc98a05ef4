// Each publication, with the subscriptions that follow it.
import { element, fill, muted } from "./dom.js";
import { badge, count, counted, duration, key, label, remarks } from "./words.js";

/** One that writes back follows its publication's hub. */
export function sourceOf({ metadata, spec }, publications) {
  const named = (name) => publications.find((it) => key(it.metadata) === key({ ...metadata, name }));
  return (spec?.writeBack && named(`${spec.publication}_hub`)) || named(spec?.publication);
}

function leaf(subscription, selected) {
  const { metadata, spec, status } = subscription;
  const target = spec?.subscriber?.secretName ?? spec?.messages?.topic ?? "";
  return element("li", {},
    element("a", { href: `#${encodeURIComponent(key(metadata))}`, "aria-current": subscription === selected },
      element("div", { class: "title" }, element("b", {}, label(metadata)), badge(subscription)),
      muted(`to ${target}${spec?.site ? ` at ${spec.site}` : ""}`),
      muted(`${duration(status.latencySeconds)} behind, ${count(status.undistributedCommands)} waiting`)));
}

function root(publication) {
  const { metadata, spec, status } = publication;
  return element("div", { class: "publication" },
    element("div", { class: "title" }, element("b", {}, label(metadata)), badge(publication)),
    spec ? muted(`${spec.type}${spec.nodeId ? `, node ${spec.nodeId}` : ""}, from ${spec.publisher.secretName}`) : undefined,
    muted(`${counted(status.commands, "command")} stored`),
    remarks(publication));
}

export function showTopology(publications, subscriptions, selected) {
  const branch = (publication) => element("ul", {},
    subscriptions.filter((it) => sourceOf(it, publications) === publication).map((it) => leaf(it, selected)));
  const strays = branch(undefined);
  fill("topology",
    element("h2", {}, "Topology"),
    publications.map((it) => element("section", {}, root(it), branch(it))),
    strays.hasChildNodes() && element("section", {}, muted("Without a publication"), strays),
    publications.length + subscriptions.length === 0
      && muted("There are no resources yet. Write a Publication and a Subscription, or run broadsheet init."));
}
