// Builds and updates elements. A string only ever becomes a text node or an attribute's value.

const SVG = "http://www.w3.org/2000/svg";
const handlers = new WeakMap();

/** `el("a.button", {href}, "Play")`. The attributes may be left out, as may any child. */
export function el(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag), classes, rest);
}

export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElementNS(SVG, tag), classes, rest);
}

function fill(node, classes, rest) {
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  const own = {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) own[name] = value;
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (isShown(value)) node.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) node.classList.add(...classes);
  handlers.set(Object.assign(node, own), own);
  node.append(...rest.flat(Infinity).filter(isShown));
  return node;
}

function isShown(value) {
  return value !== null && value !== undefined && value !== false;
}

/**
 * Makes `parent` hold the like of `children`, keeping the nodes that it can, so that a refresh
 * costs nobody their focus, selection or half-made click. Nodes match by `data-key`, or by place.
 */
export function patch(parent, ...children) {
  const wanted = [...el("div", children).childNodes];
  const keyed = new Map([...parent.children].map((child) => [child.dataset.key, child]));
  const keys = new Set(wanted.map((node) => node.dataset?.key));
  for (const [key, child] of keyed) if (key && !keys.has(key)) child.remove();
  wanted.forEach((node, index) => {
    const here = parent.childNodes[index] ?? null;
    const key = node.dataset?.key;
    const old = key ? keyed.get(key) : here;
    const fits = old?.nodeName === node.nodeName && old.dataset?.key === key;
    if (fits) copy(node, old);
    if (!fits || old !== here) parent.insertBefore(fits ? old : node, here);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

function copy(from, to) {
  if (from.nodeType === Node.TEXT_NODE) {
    if (to.data !== from.data) to.data = from.data;
    return;
  }
  for (const name of to.getAttributeNames()) {
    if (!from.hasAttribute(name) && name !== "open") to.removeAttribute(name);
  }
  for (const { name, value } of from.attributes) {
    if (to.getAttribute(name) === value) continue;
    if (name === "style") to.style.cssText = value;
    else to.setAttribute(name, value);
  }
  for (const name of Object.keys(handlers.get(to) ?? {})) to[name] = null;
  handlers.set(Object.assign(to, handlers.get(from)), handlers.get(from));
  patch(to, [...from.childNodes]);
}

export function setTitle(text) {
  document.title = `${text} · Tickhall`;
}
