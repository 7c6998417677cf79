// Keeps the screen on while there is a table. Browsers allow that only on the laptop's own pages.

import { h } from "./dom.js";
import { state } from "./state.js";
import { say } from "./words.js";

/** @type {Promise<WakeLockSentinel | null> | null} */
let held = null;

/** Called after each redraw. The browser lets go by itself whenever the page is hidden. */
export function followWakeLock() {
  const wanted = !document.hidden && state.link === "online" && state.frame?.snapshot.lobby;
  if (wanted) held ??= navigator.wakeLock?.request("screen").catch(() => null);
  else if (held) {
    held.then((lock) => lock?.release());
    held = null;
  }
}

export function keepAwakeHint() {
  return navigator.wakeLock ? null : h("p.faint", {}, say("web.keep_awake"));
}
