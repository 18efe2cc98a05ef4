// All text reaches the page through these, and only ever as text nodes.

export function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  node.append(...children.flat(Infinity).filter((child) => child !== undefined && child !== false));
  return node;
}

/**
 * Changes what is shown in place, so that text stays selected and a link keeps the focus. An element
 * with a `data-key` is followed when it moves among its siblings.
 */
export function fill(id, ...children) {
  const focused = document.activeElement;
  update(document.getElementById(id), element("div", {}, ...children));
  if (focused?.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

function update(shown, wanted) {
  const keyOf = (node) => node?.dataset?.key;
  const keyed = new Map([...shown.children].filter(keyOf).map((node) => [keyOf(node), node]));
  const children = [...wanted.childNodes];
  children.forEach((child, index) => {
    const here = shown.childNodes[index] ?? null;
    const old = keyOf(child) ? keyed.get(keyOf(child)) : !keyOf(here) && here?.nodeName === child.nodeName && here;
    if (old !== here) shown.insertBefore(old || child, here);
    if (old) patch(old, child);
  });
  [...shown.childNodes].slice(children.length).forEach((surplus) => surplus.remove());
}

function patch(old, wanted) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== wanted.data) old.data = wanted.data;
    return;
  }
  old.getAttributeNames().filter((name) => !wanted.hasAttribute(name)).forEach((name) => old.removeAttribute(name));
  [...wanted.attributes]
    .filter(({ name, value }) => old.getAttribute(name) !== value)
    .forEach(({ name, value }) => old.setAttribute(name, value));
  update(old, wanted);
}

/** It scrolls sideways by itself where the screen is narrow. */
export function table(headings, rows) {
  const line = (tag, cells) => element("tr", {}, cells.map((cell) => element(tag, {}, cell)));
  return element("div", { class: "wide" }, element("table", {},
    element("thead", {}, line("th", headings)),
    element("tbody", {}, rows.map((cells) => line("td", cells)))));
}

export const muted = (text) => element("p", { class: "muted" }, text);

export const badge = (tone, text) => element("span", { class: `badge ${tone}` }, text);

export const heading = (title, note) => element("h3", {}, title, note && [" ", element("small", {}, note)]);
