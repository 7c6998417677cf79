// Builds elements. A string child is always text, so nothing in a trace can become markup.

/** @typedef {Record<string, string | number>} Attributes */
/** @typedef {Node | string} Child */

/** @template {Element} E @param {E} node @param {Attributes} attributes @param {Child[]} children */
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

/** A length of time. @param {number} ms */
export function duration(ms) {
  return ms < 1000 ? `${Math.max(0, ms).toFixed(0)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

const LOOKS = new Map([
  ["proposal", "P"],
  ["notarize", "N"],
  ["finalize", "F"],
  ["nullify", "S"],
  ["release", "R"],
  ["flip", "K"],
]);

/** A message's letter, and the class that gives its colour. @param {string} kind */
export function look(kind) {
  const letter = LOOKS.get(kind);
  return letter ? { letter, tint: kind } : { letter: "", tint: "other" };
}
