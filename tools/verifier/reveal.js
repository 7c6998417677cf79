// The reveal schemes: what a parcel and a flip must be, and how flips open a meet.

/** @import { Meet, Seat } from "./board.js" */
/** @import { Game } from "./game.js" */
/** @import { Opening } from "./types.js" */

import { FIELD, KEY_BYTES, openEnvelope, publicOf } from "./curves.js";
import { bytes, integer } from "./encoding.js";
import { CREATURES } from "./score.js";

const OPENING_BYTES = 17;
const ENVELOPE_BYTES = 80;

/**
 * @typedef {object} Scheme
 * @property {boolean} needsOwner
 * @property {(game: Game, parcel: string[]) => boolean} wellFormed
 * @property {(meet: Meet, peer: number, flipKey: string, value: string) => boolean} accepts
 * @property {(game: Game, meet: Meet) => boolean} enough
 * @property {(game: Game, meet: Meet, seat: Seat, parcel: string[]) => Buffer | null} open
 */

/**
 * @param {Buffer | null} packed
 * @returns {Opening | null}
 */
export function unpack(packed) {
  if (!packed || packed[0] >= CREATURES.length) return null;
  return [CREATURES[packed[0]], packed.subarray(1).toString("base64")];
}

/**
 * @param {[peer: number, share: Buffer][]} shares
 * @returns {Buffer | null} The packed opening, unless the constant term is too big for one.
 */
export function interpolate(shares) {
  let sum = 0n;
  for (const [peer, share] of shares) {
    let [above, below] = [integer(share), 1n];
    for (const [other] of shares.filter(([one]) => one !== peer)) {
      above *= BigInt(other + 1);
      below *= BigInt(other - peer);
    }
    sum = FIELD.add(sum, FIELD.div(FIELD.create(above), FIELD.create(below)));
  }
  const hex = sum.toString(16).padStart(2 * OPENING_BYTES, "0");
  return hex.length > 2 * OPENING_BYTES ? null : Buffer.from(hex, "hex");
}

/** @type {Scheme} */
const threshold = {
  needsOwner: false,
  wellFormed: (game, parcel) =>
    parcel.length === game.keys.length &&
    parcel.every((envelope) => bytes(envelope).length === ENVELOPE_BYTES),
  accepts: (_meet, _peer, flipKey, value) =>
    bytes(value).length === KEY_BYTES && publicOf("X25519", value) === flipKey,
  enough: (game, meet) => meet.flips.size >= game.quorum,
  open(game, meet, seat, parcel) {
    /** @type {[number, Buffer][]} */
    const shares = [];
    for (const [peer, secret] of [...meet.flips].slice(0, game.quorum)) {
      const info = game.statement("share", seat.number, meet.number, peer);
      const share = openEnvelope(secret, info, bytes(parcel[peer]));
      if (!share) return null;
      shares.push([peer, share]);
    }
    return interpolate(shares);
  },
};

/**
 * @param {Meet} meet
 * @param {number} peer
 */
const seatsIn = (meet, peer) => meet.seats.filter((seat) => seat.peer === peer);

/** @type {Scheme} */
const classic = {
  needsOwner: true,
  wellFormed: (_game, parcel) => parcel.length === 0,
  accepts: (meet, peer, _flipKey, value) =>
    bytes(value).length === OPENING_BYTES * seatsIn(meet, peer).length,
  enough: (_game, meet) =>
    [...meet.releases].every(([seat, { parcel }]) => !parcel || meet.flips.has(seat.peer)),
  open(_game, meet, seat) {
    const start = OPENING_BYTES * seatsIn(meet, seat.peer).indexOf(seat);
    return bytes(meet.flips.get(seat.peer) ?? "").subarray(start, start + OPENING_BYTES);
  },
};

export const SCHEMES = new Map(Object.entries({ threshold, classic }));
