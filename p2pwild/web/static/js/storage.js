// What this browser remembers. A private window may refuse to, and the page works without it.

import { state, update } from "./state.js";

/** @typedef {"localStorage" | "sessionStorage"} Place for the whole browser, or for this tab */

/** @param {string} name @param {Place} [place] */
export function recall(name, place = "localStorage") {
  try {
    return window[place].getItem(`p2pwild.${name}`);
  } catch {
    return null;
  }
}

/** True if it was stored. @param {string} name @param {string} value @param {Place} [place] */
export function remember(name, value, place = "localStorage") {
  try {
    window[place].setItem(`p2pwild.${name}`, value);
    return true;
  } catch {
    return false;
  }
}

export function loadSettings() {
  try {
    Object.assign(state.settings, JSON.parse(recall("settings") ?? "{}"));
  } catch {
    // Damaged settings give way to the defaults.
  }
}

/** @param {Partial<import("./state.js").Settings>} changes */
export function changeSettings(changes) {
  update({ settings: { ...state.settings, ...changes } });
  remember("settings", JSON.stringify(state.settings));
}
