// Set-ups in which seat 0 sends an odd proof. Where it can be done, a proof breaks one rule and
// keeps all the others, so that a verifier which lacks that one check would accept it.

/** @import { Proof } from "../types.js" */
/** @import { Slot } from "./prover.js" */
/** @import { Script, Story } from "./script.js" */

import { ED25519_TORSION_SUBGROUP, ed25519 } from "@noble/curves/ed25519.js";
import { P } from "../curves.js";
import { bytes, integer } from "../encoding.js";
import { ORDER, SCALAR_BYTES } from "../pack.js";
import { CREATURES } from "../score.js";
import { ZERO } from "./forger.js";
import { prove, slotsOf, writeScalars } from "./prover.js";
import { emptyProof } from "./rabble.js";

const EIGHTH = ed25519.Point.fromHex(ED25519_TORSION_SUBGROUP[1]);

/**
 * @param {(script: Script) => object[]} bodies What peer 0 sends after its commit.
 * @returns {Story}
 */
const sending = (bodies) => (s) => {
  for (const body of [s.commit(0), ...bodies(s)]) s.act(0, body);
};

/** @param {(slots: Slot[]) => unknown} change What is changed before the proof is made. */
const crafted = (change) =>
  sending((s) => {
    const slots = s.slots(0);
    change(slots);
    return [s.packProof(0, slots)];
  });

/** @param {(proof: Proof) => Partial<Proof>} change What is changed in an honest proof. */
const edited = (change) => sending((s) => [{ ...s.packProof(0), ...change(s.packProof(0)) }]);

/** @param {bigint} encoding The last point's, as a little-endian integer. */
const lastPoint = (encoding) =>
  edited(({ points }) => ({ points: points.with(-1, writeScalars([encoding])) }));

/**
 * @param {string} scalars
 * @param {number} index
 * @param {(scalar: bigint) => bigint} change
 */
function rescaled(scalars, index, change) {
  const [data, start] = [bytes(scalars), index * SCALAR_BYTES];
  const scalar = integer(data.subarray(start, start + SCALAR_BYTES).reverse());
  data.set(bytes(writeScalars([change(scalar)])), start);
  return data.toString("base64");
}

/**
 * @param {number} index
 * @param {(scalar: bigint) => bigint} change
 */
const lastRing = (index, change) =>
  edited(({ rings }) => ({ rings: rings.with(-1, rescaled(rings[9], index, change)) }));

/** @param {typeof EIGHTH} torsion It is put in two slots, so as to cancel in their sum. */
const tainted = (torsion) =>
  crafted((slots) => {
    slots[8].torsion = torsion;
    slots[9].torsion = torsion.negate();
  });

/** @type {Record<string, Story>} */
export const PROOFS = {
  honest: edited(() => ({})),
  "identity-in-a-ring": crafted((slots) => Object.assign(slots[3], { nonce: 0n })),
  "largest-response": crafted((slots) => Object.assign(slots[3], { response: ORDER - 1n })),
  "false-once-proven": sending((s) => [s.packProof(0), emptyProof(0)]),

  "anothers-seat": sending((s) => [s.packProof(1), emptyProof(2), emptyProof(7)]),
  "nine-points": edited(({ points }) => ({ points: points.slice(1) })),
  "eleven-rings": edited(({ rings }) => ({ rings: [...rings, rings[0]] })),
  "short-ring": edited(({ rings }) => ({
    rings: rings.with(0, bytes(rings[0]).toString("base64", 1)),
  })),

  "before-the-commit": (s) => s.act(0, s.packProof(0)),
  "true-after-false": sending((s) => [emptyProof(0), s.packProof(0)]),
  stacked: sending((s) => [s.packProof(0, slotsOf(s.game, 0, s.pack(0, CREATURES.slice(1))))]),
  "no-creature": crafted((slots) => {
    slots[8].weight += 1n;
    slots[9].weight -= 1n;
  }),
  "part-of-order-2": tainted(EIGHTH.multiplyUnsafe(4n)),
  "part-of-order-4": tainted(EIGHTH.double()),
  "part-of-order-8": tainted(EIGHTH),
  "unblinded-point": crafted((slots) => Object.assign(slots[9], { blind: 0n })),
  "identity-point": crafted((slots) => {
    slots[8].weight += slots[9].weight;
    Object.assign(slots[9], { weight: 0n, blind: 0n });
  }),
  "small-order-point": lastPoint(P - 1n),
  "point-off-the-curve": lastPoint(2n),
  "unreduced-point": lastPoint(P + 1n),
  "negative-zero-point": lastPoint(2n ** 255n + 1n),
  "zero-response": crafted((slots) => Object.assign(slots[9], { response: 0n })),
  "zero-blind": crafted((slots) => {
    slots[9].blind -= slots.reduce((sum, { blind }) => sum + blind, 0n);
  }),
  "zero-challenge": lastRing(0, () => 0n),
  "unreduced-challenge": lastRing(0, (scalar) => scalar + ORDER),
  "unreduced-response": lastRing(5, (scalar) => scalar + ORDER),
  "response-with-top-bit": lastRing(5, (scalar) => scalar + 2n ** 255n),
  "unreduced-blind": edited(({ blind }) => ({ blind: rescaled(blind, 0, (r) => r + ORDER) })),
  "wrong-response": lastRing(3, (scalar) => scalar + 1n),
  "wrong-blind": edited(({ blind }) => ({ blind: rescaled(blind, 0, (r) => r + 1n) })),
  "slots-reversed": edited(({ points, rings }) => ({
    points: points.toReversed(),
    rings: rings.toReversed(),
  })),
  "copied-from-a-rival": sending((s) => [{ ...s.packProof(1), seat: 0 }]),
  "of-another-game": sending((s) => [
    prove({ id: ZERO, labels: s.game.labels }, 0, s.hashes(0), s.slots(0)),
  ]),
  "of-other-hashes": sending((s) => [prove(s.game, 0, s.hashes(1), s.slots(0))]),
};
