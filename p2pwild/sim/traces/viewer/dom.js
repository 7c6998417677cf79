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

const OWN_TINTS = 4; // for another order's messages; its rarer kinds are grey

/** By kind of message: its letter, the class that gives its colour, and its name in the legend. */
export const LOOKS = new Map([
  ["proposal", { letter: "P", tint: "proposal", name: "propose" }],
  ["notarize", { letter: "N", tint: "notarize", name: "notarize" }],
  ["finalize", { letter: "F", tint: "finalize", name: "finalize" }],
  ["nullify", { letter: "S", tint: "nullify", name: "skip" }],
  ["release", { letter: "R", tint: "release", name: "release" }],
  ["flip", { letter: "K", tint: "flip", name: "flip" }],
]);

/** Put another order's kinds of message in place of Simplex's. @param {string[]} kinds */
export function useLooks(kinds) {
  for (const kind of ["proposal", "notarize", "finalize", "nullify"]) LOOKS.delete(kind);
  for (const [n, name] of kinds.slice(0, OWN_TINTS).entries()) {
    const taken = [...LOOKS.values()].map((it) => it.letter);
    const letter = [...name.toUpperCase(), String(n + 1)].find((it) => !taken.includes(it)) ?? "";
    LOOKS.set(name, { letter, tint: `own-${n}`, name });
  }
}

/** @param {string} kind */
export function look(kind) {
  return LOOKS.get(kind) ?? { letter: "", tint: "other", name: "other" };
}
