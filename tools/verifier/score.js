// Rule 8, the Objectives' counters, and the result event.

/** @import { Seat } from "./board.js" */
/** @import { Table } from "./table.js" */
/** @import { Objective, Result } from "./types.js" */

import { bytes } from "./encoding.js";

/** By number. Each eats the next, and the last the first. */
export const CREATURES = ["megalotaur", "snerlep", "fizzalisk", "wiffaloon", "skeevil"];
/** The endings of a record that nobody wins. */
export const UNFINISHED = ["abandoned", "forked"];
const MAX_FACE_DOWN = 2;

/** @param {string} creature */
const prey = (creature) => CREATURES[(CREATURES.indexOf(creature) + 1) % CREATURES.length];

/**
 * How a meet turns out for the seat that played `card`, as the name of its counter.
 * @param {string} sound
 * @param {string} card
 * @param {string} other
 */
export function outcome(sound, card, other) {
  if (card === sound && other === sound) return "mates";
  if (prey(card) === other) return "eats";
  return prey(other) === card ? "eaten" : "avoids";
}

/**
 * @template T
 * @param {T[]} items
 * @param {T} wanted
 */
export const count = (items, wanted) => items.filter((item) => item === wanted).length;

/** @param {unknown[]} items */
const mostOfOne = (items) => Math.max(0, ...items.map((item) => count(items, item)));

/** @param {Pick<Seat, "met" | "den" | "faceDown" | "broughtSunset">} seat */
function counters({ met, den, faceDown, broughtSunset }) {
  /** @param {string} wanted */
  const those = (wanted) => met.filter((meet) => meet.outcome === wanted);
  const creatures = den.flatMap(({ creature }) => creature ?? []);
  /** @type {Record<string, number>} */
  const counts = {
    meets: met.length,
    avoids: those("avoids").length,
    hunts: met.filter(({ card, sound }) => card !== sound).length,
    double_crosses: those("eats").filter(({ card, sound }) => sound === prey(prey(card))).length,
    creatures_mated: new Set(those("mates").map(({ card }) => card)).size,
    mates_with_one_player: mostOfOne(those("mates").map(({ partner }) => partner)),
    den_cards: den.length,
    den_creatures: new Set(creatures).size,
    den_most_of_one: mostOfOne(creatures),
    face_down: faceDown,
    sunsets: Number(broughtSunset),
  };
  for (const name of ["mates", "eats", "eaten"]) {
    const cards = those(name).map(({ card }) => card);
    counts[name] = cards.length;
    for (const creature of CREATURES) counts[`${name}_as_${creature}`] = count(cards, creature);
  }
  for (const creature of CREATURES) counts[`den_${creature}`] = count(creatures, creature);
  return counts;
}

export const COUNTERS = Object.keys(
  counters({ met: [], den: [], faceDown: 0, broughtSunset: false }),
);

/** @param {string} name */
export const isCounter = (name) => COUNTERS.includes(name);

/**
 * @param {Seat} seat
 * @param {Objective} objective
 */
function earned(seat, { name, points, at_least, at_most }) {
  const counts = counters(seat);
  const fulfilled =
    seat.faceDown <= MAX_FACE_DOWN &&
    Object.entries(at_least).every(([counter, bound]) => counts[counter] >= bound) &&
    Object.entries(at_most).every(([counter, bound]) => counts[counter] <= bound);
  return { name, points: fulfilled ? points : 0 };
}

/**
 * Scores the table as it stands.
 * @param {Table} table
 * @param {string} ending
 * @returns {Result}
 */
export function result(table, ending) {
  const { seats } = table.board;
  const { version } = table.game;
  const standing = seats.map((seat) => {
    if (seat.expelled) return "expelled";
    const audited = version === 1 ? seat.secret !== null : table.points.has(seat);
    return audited ? "audited" : "unaudited";
  });
  const objectives = seats.map((seat) => {
    const objective = seat.secret !== null && !seat.expelled && table.draws?.objective(seat);
    return objective ? earned(seat, objective) : null;
  });
  const left = seats.filter((seat) => seat.forfeited).map((seat) => seat.number);
  const taken = seats.map((seat) => seat.den.filter(({ from }) => from !== seat.number).length);
  const bonus = Number(table.game.options.mating_bonus);
  const scores = seats.map(
    ({ den, number }) => den.length + bonus * taken[number] + (objectives[number]?.points ?? 0),
  );
  const won =
    !UNFINISHED.includes(ending) && (version < 3 || seats.some((seat) => seat.truths.length > 0));
  let winners = [...seats.keys()].filter(
    (seat) => won && standing[seat] === "audited" && !left.includes(seat),
  );
  for (const measure of [scores, taken]) {
    const best = Math.max(...winners.map((seat) => measure[seat]));
    winners = winners.filter((seat) => measure[seat] === best);
  }
  const [game, head] = [table.game.id, table.head].map((id) => bytes(id).toString("hex"));
  const fields = { game, head, ending, scores, winners, standing, objectives };
  return { event: "result", ...fields, ...(version === 1 ? {} : { left }) };
}
