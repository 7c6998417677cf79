// Makes the proof of a pack, honest or not. Nothing here is secret, so nothing is random.

/** @import { EdwardsPoint } from "@noble/curves/abstract/edwards.js" */
/** @import { Domain } from "../pack.js" */
/** @import { Opening, Proof } from "../types.js" */

import { ed25519 } from "@noble/curves/ed25519.js";
import { numberToBytesLE } from "@noble/curves/utils.js";
import { Labels } from "../encoding.js";
import {
  blindOf,
  challenges,
  GENERATOR,
  ORDER,
  SCALAR_BYTES,
  timesBase,
  WEIGHTS,
  write,
} from "../pack.js";
import { CREATURES } from "../score.js";

const { Fn, ZERO: IDENTITY } = ed25519.Point;
const DICE = new Labels(2);
const FAST_GENERATOR = GENERATOR.add(IDENTITY).precompute();

/**
 * The makings of the point `weight J + blind G + torsion`, and of its ring.
 * @typedef {object} Slot
 * @property {number} creature The step of the ring that is not faked.
 * @property {bigint} weight
 * @property {bigint} blind
 * @property {EdwardsPoint} [torsion] A point of small order.
 * @property {bigint} [nonce] The logarithm of that step's `A`.
 * @property {bigint} [response] The `s` of every other step.
 */

/**
 * @param {Domain} game
 * @param {number} seat
 * @param {Opening[]} pack
 * @returns {Slot[]}
 */
export function slotsOf(game, seat, pack) {
  return pack.map(([name, salt], slot) => {
    const creature = CREATURES.indexOf(name);
    return { creature, weight: WEIGHTS[creature], blind: blindOf(game, seat, slot, salt) };
  });
}

/** @param {bigint[]} scalars */
export const writeScalars = (scalars) =>
  Buffer.concat(scalars.map((scalar) => numberToBytesLE(scalar, SCALAR_BYTES))).toString("base64");

/**
 * @param {bigint} weight
 * @param {bigint} blind
 */
const combine = (weight, blind) =>
  FAST_GENERATOR.multiplyUnsafe(Fn.create(weight)).add(timesBase(Fn.create(blind)));

/**
 * @param {Slot} slot
 * @param {(creature: number, point: EdwardsPoint) => bigint} challenge
 * @returns {bigint[]}
 */
function ring(slot, challenge, attempt = 0) {
  const { creature, weight, blind, torsion = IDENTITY } = slot;
  /** @param {number} step */
  const roll = (step) => DICE.pick(ORDER, "roll", `${blind}`, attempt, step);
  const responses = WEIGHTS.map((_, step) => slot.response ?? roll(step));
  const nonce = slot.nonce ?? roll(creature);
  let e = challenge(creature, timesBase(nonce));
  let first = e;
  for (let turn = 1; turn < WEIGHTS.length; turn++) {
    const step = (creature + turn) % WEIGHTS.length;
    const point = combine(e * (WEIGHTS[step] - weight), responses[step] - e * blind);
    e = challenge(step, point.subtract(torsion.multiplyUnsafe(e % 8n)));
    if (step === WEIGHTS.length - 1) first = e;
  }
  // With a part of small order, the ring closes only if this `e` happens to cancel that part.
  if (!torsion.multiplyUnsafe(e % 8n).is0()) return ring(slot, challenge, attempt + 1);
  return [first, ...responses.with(creature, Fn.create(nonce + e * blind))];
}

/** @type {Map<string, Proof>} Proving is slow, and scripted games share their packs. */
const made = new Map();

/**
 * @param {Domain} game
 * @param {number} seat
 * @param {string[]} hashes
 * @param {Slot[]} slots
 * @returns {Proof}
 */
export function prove(game, seat, hashes, slots) {
  const key = JSON.stringify([game.id, seat, hashes, slots], (_, value) =>
    typeof value === "bigint" ? `${value}` : value,
  );
  const known = made.get(key);
  if (known) return known;
  const points = slots.map(({ weight, blind, torsion = IDENTITY }) =>
    write(combine(weight, blind).add(torsion)),
  );
  const challenge = challenges(game, seat, points, hashes);
  const rings = slots.map((slot, number) => writeScalars(ring(slot, challenge.bind(null, number))));
  const blind = writeScalars([Fn.create(slots.reduce((sum, slot) => sum + slot.blind, 0n))]);
  made.set(key, { type: "proof", seat, points, blind, rings });
  return prove(game, seat, hashes, slots);
}
