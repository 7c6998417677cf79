// "The proof of a pack": each slot's point, and the check that a pack is two of each creature.

/** @import { EdwardsPoint } from "@noble/curves/abstract/edwards.js" */
/** @import { Opening, Proof } from "./types.js" */

import { ed25519 } from "@noble/curves/ed25519.js";
import { bytesToNumberLE } from "@noble/curves/utils.js";
import { bytes, Labels, range } from "./encoding.js";
import { CREATURES } from "./score.js";

const { Point } = ed25519;
export const ORDER = Point.Fn.ORDER;
export const SCALAR_BYTES = 32;
const MAX_REMEMBERED = 256;

/** @typedef {{id: string, labels: Labels}} Domain A game, as far as its hashes need it. */

/** @param {EdwardsPoint} point */
export const write = (point) => Buffer.from(point.toBytes()).toString("base64");

/**
 * @param {string} encoding
 * @returns {EdwardsPoint | null} Null unless it is usable.
 */
function readPoint(encoding) {
  let point;
  try {
    point = Point.fromBytes(bytes(encoding), false);
  } catch {
    // It is off the curve, or its encoding is not canonical.
    return null;
  }
  return point.isTorsionFree() && !point.is0() ? point : null;
}

/** @param {string} encoding */
function readScalars(encoding) {
  const data = bytes(encoding);
  return range(data.length / SCALAR_BYTES).map((index) =>
    bytesToNumberLE(data.subarray(index * SCALAR_BYTES, (index + 1) * SCALAR_BYTES)),
  );
}

/** @param {bigint} scalar */
const usable = (scalar) => scalar > 0n && scalar < ORDER;

function findGenerator() {
  for (let counter = 0; ; counter++) {
    const point = readPoint(new Labels(2).hash("generator", counter));
    if (point) return point;
  }
}

/** `J`. */
export const GENERATOR = findGenerator();
/** `11^c`, by creature. */
export const WEIGHTS = CREATURES.map((_, number) => 11n ** BigInt(number));
const CREATURE_POINTS = WEIGHTS.map((weight) => GENERATOR.multiplyUnsafe(weight));

/** @param {EdwardsPoint[]} points */
const sum = (points) => points.reduce((total, point) => total.add(point));

/** @param {bigint} scalar */
export const timesBase = (scalar) => Point.BASE.multiplyUnsafe(scalar);

/**
 * @param {Domain} game
 * @param {number} seat
 * @param {number} slot
 * @param {string} salt
 */
export const blindOf = (game, seat, slot, salt) =>
  game.labels.pick(ORDER, "blind", game.id, seat, slot, salt);

/**
 * @param {Domain} game
 * @param {number} seat
 * @param {number} slot
 * @param {Opening} opening
 */
export function pointOf(game, seat, slot, [creature, salt]) {
  const blind = blindOf(game, seat, slot, salt);
  return write(CREATURE_POINTS[CREATURES.indexOf(creature)].add(timesBase(blind)));
}

/**
 * How each step of a pack's rings gets its next `e`.
 * @param {Domain} game
 * @param {number} seat
 * @param {string[]} points
 * @param {string[]} hashes The `card` hashes of the seat's commit.
 * @returns {(slot: number, creature: number, point: EdwardsPoint) => bigint}
 */
export function challenges(game, seat, points, hashes) {
  const pack = game.labels.hash("pack", game.id, seat, points, hashes);
  return (slot, creature, point) =>
    game.labels.pick(ORDER, "ring", game.id, seat, slot, creature, write(point), pack);
}

/**
 * @param {EdwardsPoint} point
 * @param {bigint[]} ring
 * @param {(creature: number, point: EdwardsPoint) => bigint} challenge
 */
function closes(point, [first, ...responses], challenge) {
  let e = first;
  for (const [creature, response] of responses.entries()) {
    const rest = point.subtract(CREATURE_POINTS[creature]);
    if (rest.is0() || e === 0n) return false;
    e = challenge(creature, timesBase(response).subtract(rest.multiplyUnsafe(e)));
  }
  return e === first;
}

/**
 * @param {Domain} game
 * @param {string[]} hashes
 * @param {Proof} proof
 */
function check(game, hashes, proof) {
  const [blind] = readScalars(proof.blind);
  const rings = proof.rings.map(readScalars);
  if (![blind, ...rings.flat()].every(usable)) return false;
  const points = proof.points.map(readPoint);
  if (!points.every((point) => point !== null)) return false;
  if (!sum(points).equals(sum(CREATURE_POINTS).double().add(timesBase(blind)))) return false;
  const challenge = challenges(game, proof.seat, proof.points, hashes);
  return points.every((point, slot) => closes(point, rings[slot], challenge.bind(null, slot)));
}

/** @type {Map<string, boolean>} A check is slow, and copies of one record repeat theirs. */
const remembered = new Map();

/**
 * @param {Domain} game
 * @param {string[]} hashes The `card` hashes of the seat's commit.
 * @param {Proof} proof One that fits the schema.
 */
export function acceptsProof(game, hashes, proof) {
  const key = JSON.stringify([game.id, game.labels, hashes, proof]);
  const accepted = remembered.get(key) ?? check(game, hashes, proof);
  if (remembered.size >= MAX_REMEMBERED) remembered.clear();
  remembered.set(key, accepted);
  return accepted;
}
