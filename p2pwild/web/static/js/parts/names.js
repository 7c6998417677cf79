// Players' names, where there may be no room for all of one.

import { h, typed } from "../dom.js";
import { state } from "../state.js";
import { badge } from "./icons.js";

const ALIKE_CHARS = 4; // about all that the narrowest tile shows of a name
const WORD_START_CHARS = 2;

/** @type {WeakMap<object, Map<string, number>>} */
const known = new WeakMap();

/** For each name in sight, how much of its beginning another has too. */
function sharedBeginnings() {
  const source = state.past?.game ?? state.frame;
  if (!source) return new Map();
  const { lobby, game } = state.frame?.snapshot ?? {};
  if (!known.has(source)) {
    const players = state.past?.game?.summary.players ?? [
      ...(lobby?.peers.flatMap((peer) => peer.players) ?? []),
      ...(game?.view.seats.map((seat) => seat.player) ?? []),
    ];
    const names = [...new Set(players.map((it) => it.name))].sort();
    /** @param {string} a @param {string} [b] */
    const shared = (a, b = "") => [...a, null].findIndex((letter, n) => letter !== [...b][n]);
    /** @param {string} name @param {number} n @returns {[string, number]} */
    const entry = (name, n) => [
      name,
      Math.max(shared(name, names[n - 1]), shared(name, names[n + 1])),
    ];
    known.set(source, new Map(names.map(entry)));
  }
  return known.get(source) ?? new Map();
}

/** A name that begins like another is cut in its middle, and keeps the part that differs.
 * @param {string} name */
export function fittedName(name) {
  const letters = [...name];
  const shared = sharedBeginnings().get(name) ?? 0;
  if (shared < ALIKE_CHARS || shared >= letters.length) return typed(name);
  const wordStart = letters.lastIndexOf(" ", shared) + 1;
  const cut = wordStart > 0 && shared - wordStart <= WORD_START_CHARS ? wordStart : shared;
  const parts = [letters.slice(0, cut), letters.slice(cut)];
  return typed(
    name,
    parts.map((part) => h("span", {}, part.join(""))),
    ".alike",
  );
}

/** @param {Player} player @param {Child} [name] */
export function playerName(player, name = fittedName(player.name)) {
  return h("span.player", {}, badge(player.colour), name);
}
