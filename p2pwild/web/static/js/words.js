// The word lists, which the peer serves, and the choice of language.

import { state, update } from "./state.js";

/** @param {string} key @param {Record<string, string | number>} [values] */
export function say(key, values = {}) {
  const text = (`${values.count}` === "1" && state.words[`${key}.one`]) || state.words[key] || key;
  return text.replace(/\{(\w+)\}/g, (blank, name) => String(values[name] ?? blank));
}

/** @param {Note} note */
export function sayNote({ key, values }) {
  return say(key, values);
}

/** Ana, Bo and Cy. @param {string[]} items */
export function join(items) {
  if (items.length < 2) return items.join("");
  return say("list.and", { first: items.slice(0, -1).join(", "), last: items[items.length - 1] });
}

/** @param {View} view @param {number[]} seats */
export function names(view, seats) {
  return join(seats.map((seat) => view.seats[seat].player.name));
}

/** The owner's choice is kept by the peer, for the terminal too; a guest's by their browser. */
function wantedLanguage() {
  const guest = state.welcome?.role === "guest";
  const chosen = guest || !state.frame ? state.settings.language : state.frame.snapshot.language;
  return chosen ?? navigator.language;
}

const WAIT_MS = 6000;
let asked = "";

/** Fetch the words of the wanted language, unless that is done. True if they changed. */
export async function loadWords() {
  const wanted = wantedLanguage();
  if (wanted === asked) return false;
  asked = wanted;
  try {
    const list = await (
      await fetch(`words/${encodeURIComponent(wanted)}`, { signal: AbortSignal.timeout(WAIT_MS) })
    ).json();
    if (asked === wanted) update(list);
    return true;
  } catch {
    asked = "";
    return false;
  }
}
