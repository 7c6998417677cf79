// The roster and the options of the specification's lobby. Presences here have all their fields.

import { bytes, canonical, range } from "../encoding.js";
import { LABELS, VERSION } from "./link.js";

/** @typedef {Record<string, any>} Json */
/** @typedef {{peer: Json, player: Json, rank: number[], seated?: boolean}} Entry */

const SEATS = 8;
const COLOURS = 8;
const NAME_CHARS = 24;

/**
 * JavaScript has no case folding. This differs from it only for a few rare letters.
 * @param {string} name
 */
export const folded = (name) =>
  name
    .normalize("NFKC")
    .toUpperCase()
    .toLowerCase()
    .replaceAll("ς", "σ")
    .replace(/\p{Cf}/gu, "")
    .replace(/\s+/g, " ")
    .trim();

/** @type {(a: Json, b: Json) => number} */
const byKey = (a, b) => Buffer.compare(bytes(a.key), bytes(b.key));

/** @type {(a: number[], b: number[]) => number} */
const byRank = (a, b) => a.map((n, i) => Math.sign(n - b[i])).find(Boolean) ?? 0;

/**
 * @param {Json} me
 * @param {Json[]} here By key.
 */
function leftOff(me, here) {
  /** @type {(peer: Json) => string[]} */
  const list = (peer) => peer.left_off.filter((/** @type {string} */ key) => key !== peer.key);
  /** @type {(key: string) => Json[]} */
  const objectors = (key) => here.filter((peer) => list(peer).includes(key));
  /** @type {(peer: Json) => number[]} */
  const rank = (peer) => [
    objectors(peer.key).length,
    -Math.max(...peer.players.map((/** @type {Json} */ it) => it.tally.games)),
  ];
  const off = new Set(list(me));
  if (me.players[0].kind === "bot") for (const peer of objectors(me.key)) off.add(peer.key);
  for (const peer of here.toSorted((a, b) => byRank(rank(a), rank(b)))) {
    if (!off.has(peer.key)) for (const key of list(peer)) off.add(key);
  }
  return off;
}

/** @param {Json[]} here By key. */
function inLine(here) {
  /** @type {Entry[]} */
  const line = [];
  for (const peer of here) {
    for (const player of peer.players) {
      const ticket = Object.hasOwn(peer.tickets, player.id) ? peer.tickets[player.id] : 2 ** 53;
      const rank = [Number(player.kind === "bot"), ticket, player.tally.games];
      const equals = line.filter((it) => it.peer === peer && byRank(rank, it.rank) === 0);
      line.push({ peer, player: { ...player }, rank: [...rank, equals.length] });
    }
  }
  return line.sort((a, b) => byRank(a.rank, b.rank));
}

/** @param {Entry} entry */
function sitsOut({ peer, player }) {
  /** @type {Json[]} */
  const people = peer.players.filter((/** @type {Json} */ it) => it.kind !== "bot");
  const deciding = player.kind === "bot" && people.length > 0 ? people : [player];
  return peer.left_off.includes(peer.key) || deciding.every((p) => peer.sitting_out.includes(p.id));
}

/** @param {Entry[]} line */
function giveNamesAndColours(line) {
  const wished = new Set(line.filter((it) => it.seated).map((it) => it.player.colour));
  const spare = range(COLOURS).sort((a, b) => Number(wished.has(a)) - Number(wished.has(b)));
  const [names, colours] = [new Set(), new Set()];
  const byGames = line.toSorted((a, b) => b.player.tally.games - a.player.tally.games);
  for (const { player, seated } of byGames) {
    const letters = [...player.name];
    for (let n = 2; names.has(folded(player.name)); n++) {
      player.name = `${letters.slice(0, NAME_CHARS - ` ${n}`.length).join("")} ${n}`;
    }
    names.add(folded(player.name));
    if (!seated) continue;
    player.colour = [player.colour, ...spare].find((colour) => !colours.has(colour));
    colours.add(player.colour);
  }
}

/**
 * @param {Json} me
 * @param {Json[]} others At my table.
 */
export function roster(me, others) {
  const here = [me, ...others].sort(byKey);
  const [off, line] = [leftOff(me, here), inLine(here)];
  const willing = line.filter((it) => !off.has(it.peer.key) && !sitsOut(it) && !it.peer.playing);
  const seated = willing.slice(0, SEATS);
  for (const entry of seated) entry.seated = true;
  giveNamesAndColours(line);
  const peers = here.filter((peer) => seated.some((it) => it.peer === peer));
  const members = peers.map(({ key, nonce, players }) => ({
    key,
    nonce,
    players: players.flatMap((/** @type {Json} */ { id }) =>
      seated.filter((it) => it.peer.key === key && it.player.id === id).map((it) => it.player),
    ),
  }));
  const { options } = me.setting;
  const charter = { version: VERSION, table: peers[0]?.table, members, options };
  const seats = members.map(({ key, players }) => [key, players]);
  const [terms, game] = [LABELS.hash("terms", seats, options), LABELS.hash("charter", charter)];
  return { peers, charter, terms, game };
}

/**
 * The setting to announce.
 * @param {Json[]} settings Of all who are not left off.
 * @param {Json} asked
 * @param {Json} owner
 */
export function nextSetting(settings, asked, owner) {
  /** @type {(a: Json, b: Json) => number} */
  const order = (a, b) =>
    a.version - b.version ||
    a.by_hand - b.by_hand ||
    Buffer.compare(Buffer.from(canonical(a)), Buffer.from(canonical(b)));
  const best = settings.reduce((a, b) => (order(a, b) < 0 ? b : a));
  const table = best.options;
  const options = {
    ...table,
    mating_bonus: table.mating_bonus || asked.mating_bonus,
    relaxed: table.relaxed || asked.relaxed,
    spectators: table.spectators && asked.spectators,
    discard_pace_s: Math.max(table.discard_pace_s, asked.discard_pace_s),
    deck: table.deck.length > 0 ? table.deck : asked.deck,
  };
  const yields = best.by_hand && owner.kind !== "bot";
  if (yields || canonical(options) === canonical(table)) return best;
  return { ...best, version: best.version + 1, options, by: owner.name, shelved: [] };
}
