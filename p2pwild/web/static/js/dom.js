// Screens describe the page with `h`, and `patch` makes the document match. Elements that stay
// keep their focus and their running animations. A string is only ever put in a text node.

import { directionOf, pieces, unwrapped } from "./verbatim.js";

const SVG = "http://www.w3.org/2000/svg";
/** What a person can change in a control, and so must be set again on every redraw. */
const LIVE = ["checked", "selected", "valueAsNumber"];

/** @typedef {Map<string, {node: ChildNode, child: VNode | string}>} Drawing children, by slot */
/** @type {WeakMap<Element, Drawing>} */
const drawn = new WeakMap();

/**
 * `key` names an element among its siblings, `vars` sets CSS variables, `flags` adds the classes
 * whose values are true, and `mounted` is called once the element is in the document.
 * @param {string} selector a tag and its classes, such as "button.big"
 * @param {Record<string, unknown> & {flags?: Record<string, unknown>}} [props]
 * @param {...Child} children
 * @returns {VNode}
 */
export function h(selector, { flags = {}, ...props } = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  classes.push(...Object.keys(flags).filter((flag) => flags[flag]));
  return { tag: tag || "div", props: { class: classes.join(" ") || null, ...props }, children };
}

/** A name or a title. @param {string} text @param {Child} [shown] @param {string} [classes] */
export function typed(text, shown = text, classes = "") {
  return h(`bdi${classes}`, { translate: "no", dir: directionOf(text) }, shown);
}

/** @param {Element} parent @param {Child[]} children */
export function patch(parent, children) {
  /** @type {(() => void)[]} */
  const onMounted = [];
  patchChildren(parent, children, onMounted);
  for (const callback of onMounted) callback();
}

/**
 * It compares with the last drawing and not with the document, where a browser's translation may
 * have replaced or moved any node. So text that has not changed stays translated.
 * @param {Element} parent @param {Child[]} children @param {(() => void)[]} onMounted
 * @returns {boolean} whether any text or element within has changed
 */
function patchChildren(parent, children, onMounted) {
  const before = drawn.get(parent) ?? new Map();
  const order = before.keys();
  /** @type {Drawing} */
  const now = new Map();
  let stale = false;
  let changed = false;
  for (const [slot, child] of slots(children, "", new Map())) {
    const old = before.get(slot);
    const node = old?.node ?? create(parent, child, onMounted);
    now.set(slot, { node, child });
    if (order.next().value !== slot) stale = true;
    if (typeof child === "string") stale ||= child !== old?.child;
    else {
      patchProps(node, old?.child.props ?? {}, child.props);
      if (patchChildren(node, child.children, onMounted)) {
        changed = true;
        stale ||= !parent.contains(node); // a translation shows a copy of it
      }
    }
  }
  drawn.set(parent, now);
  stale ||= now.size !== before.size;
  if (stale) arrange(parent, [...now.values()]);
  return stale || changed;
}

/** @param {Element} parent @param {{node: ChildNode, child: VNode | string}[]} wanted */
function arrange(parent, wanted) {
  const kept = new Set(wanted.map(({ node }) => node));
  for (const node of [...parent.childNodes].filter((it) => !kept.has(it))) {
    if (node instanceof HTMLDialogElement) node.close(); // for focus
    node.remove();
  }
  let next = parent.firstChild;
  for (const { node, child } of wanted) {
    if (typeof child === "string" && node.nodeValue !== child) node.nodeValue = child;
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** One element for it all, so that a flex box does not take it apart. @param {string} text */
function sentence(text) {
  const parts = pieces(text);
  if (parts.length === 1) return text;
  return h(
    "span",
    {},
    parts.map((part, n) => (n % 2 ? typed(part) : part || null)),
  );
}

/**
 * A child's slot is its key or else its place in the source, where absent children count too.
 * @param {Child[]} children @param {string} path @param {Map<string, VNode | string>} found
 */
function slots(children, path, found) {
  children.forEach((given, index) => {
    const child = typeof given === "string" ? sentence(given) : given;
    if (Array.isArray(child)) slots(child, `${path}${index}.`, found);
    else if (typeof child === "string" || typeof child === "number") {
      found.set(`${path}${index}`, String(child));
    } else if (child) {
      const { key } = child.props;
      found.set(`${path}${key === undefined ? index : `#${key}`} ${child.tag}`, child);
    }
  });
  return found;
}

/** @param {Element} parent @param {VNode | string} child @param {(() => void)[]} onMounted */
function create(parent, child, onMounted) {
  if (typeof child === "string") return document.createTextNode(child);
  const element =
    child.tag === "svg" || parent.namespaceURI === SVG
      ? document.createElementNS(SVG, child.tag)
      : document.createElement(child.tag);
  const { mounted } = child.props;
  if (typeof mounted === "function") onMounted.push(() => mounted(element));
  return element;
}

/** @param {HTMLElement} element @param {Record<string, unknown>} old @param {typeof old} props */
function patchProps(element, old, props) {
  for (const name of Object.keys({ ...old, ...props })) {
    const value = props[name];
    if (name === "key" || name === "mounted") continue;
    if (name === "vars") {
      for (const [variable, it] of Object.entries(value ?? {})) {
        if (it === Object(old.vars)[variable]) continue;
        element.style.setProperty(`--${variable}`, String(it));
      }
    } else if (name.startsWith("on") && typeof value === "function") {
      // A handler that happens to return false would cancel its event.
      Reflect.set(element, name, (/** @type {Event} */ event) => void value(event));
    } else if (name.startsWith("on") || LIVE.includes(name)) {
      Reflect.set(element, name, value ?? null);
    } else if (value !== old[name]) {
      const spelt = name.startsWith("aria-") || value !== false;
      if (value === null || value === undefined || !spelt) element.removeAttribute(name);
      else element.setAttribute(name, name === "aria-label" ? unwrapped(`${value}`) : `${value}`);
    }
  }
}
