// Screens describe the page with `h`, and `patch` makes the document match. Elements that stay
// keep their focus and their running animations. A string is only ever put in a text node.

const SVG = "http://www.w3.org/2000/svg";
/** What a person can change in a control, and so must be set again on every redraw. */
const LIVE = ["checked", "selected", "valueAsNumber"];

/** @type {WeakMap<Node, {slot: string, props: Record<string, unknown>}>} */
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

/** @param {Element} parent @param {Child[]} children */
export function patch(parent, children) {
  /** @type {(() => void)[]} */
  const onMounted = [];
  patchChildren(parent, children, onMounted);
  for (const callback of onMounted) callback();
}

/** @param {Element} parent @param {Child[]} children @param {(() => void)[]} onMounted */
function patchChildren(parent, children, onMounted) {
  const wanted = slots(children, "", new Map());
  /** @type {Map<string, ChildNode>} */
  const kept = new Map();
  for (const node of [...parent.childNodes]) {
    const slot = drawn.get(node)?.slot ?? "";
    if (wanted.has(slot)) kept.set(slot, node);
    else {
      if (node.nodeName === "DIALOG") /** @type {HTMLDialogElement} */ (node).close(); // for focus
      node.remove();
    }
  }
  let next = parent.firstChild;
  for (const [slot, child] of wanted) {
    const node = kept.get(slot) ?? create(parent, child, onMounted);
    if (typeof child === "string") {
      if (node.nodeValue !== child) node.nodeValue = child;
      drawn.set(node, { slot, props: {} });
    } else {
      const element = /** @type {HTMLElement} */ (node);
      patchProps(element, drawn.get(node)?.props ?? {}, child.props);
      drawn.set(node, { slot, props: child.props });
      patchChildren(element, child.children, onMounted);
    }
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/**
 * A child's slot is its key or else its place in the source, where absent children count too.
 * @param {Child[]} children @param {string} path @param {Map<string, VNode | string>} found
 */
function slots(children, path, found) {
  children.forEach((child, index) => {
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
      else element.setAttribute(name, String(value));
    }
  }
}
