// The public table: seats, calls, offers, meets and phases. It knows nothing of hashes.
// The methods are the verbs that the specification defines under "State".

import { range } from "./encoding.js";
import { count, outcome } from "./score.js";

export const PACK_SIZE = 10;
const MAX_PAUSES = 3;

/**
 * @typedef {{id: number, hash: string, hand: number[]}} LastCall
 * @typedef {{id: number, sound: string, offers: Set<Seat>, early: Map<Seat, number>}} Call
 * @typedef {{number: number, seats: Seat[], sound: string, flips: Map<number, string>,
 *   releases: Map<Seat, {slot: number, parcel: string[] | null}>}} Meet
 */

export class Seat {
  /** @type {number[]} */
  hand = [];
  pack = range(PACK_SIZE);
  /** @type {{creature: string | null, from: number}[]} */
  den = [];
  /** @type {string[]} */
  shown = [];
  /** @type {{outcome: string, card: string, sound: string, partner: number}[]} */
  met = [];
  /** @type {Call | null} */
  call = null;
  /** @type {LastCall | null} */
  lastCall = null;
  /** @type {Meet | null} */
  meet = null;
  /** @type {string | null} The Objective secret, once the seat has opened its pack. */
  secret = null;
  /** @type {boolean[]} For each meet that was opened, a forfeit too: whether its card was its call. */
  truths = [];
  faceDown = 0;
  ready = false;
  away = false;
  dozing = false;
  left = false;
  /** It left before the game had an ending, and so cannot win. */
  forfeited = false;
  expelled = false;
  auditLapsed = false;
  broughtSunset = false;

  /**
   * @param {number} number
   * @param {number} peer
   */
  constructor(number, peer) {
    this.number = number;
    this.peer = peer;
  }

  get out() {
    return this.left || this.expelled;
  }

  get cardsLeft() {
    return this.hand.length + this.pack.length;
  }

  get owesRelease() {
    return this.meet !== null && !this.meet.releases.has(this);
  }
}

export class Board {
  /** @type {"reading" | "playing" | "closing" | "audit"} */
  phase = "reading";
  /** @type {string | null} */
  ending = null;
  /** @type {Map<number, Meet>} Those that are locked, by ascending number. */
  meets = new Map();
  /** @type {Set<number>} */
  adjourners = new Set();
  /** @type {[seats: number[], sound: string, cards: unknown[]][]} Those that were no forfeit. */
  meetsShown = [];
  /** @type {number[]} The peer behind each pause that took effect. */
  pausers = [];
  paused = false;
  nextMeet = 0;

  /** @param {{owners: number[], version: number}} game */
  constructor({ owners, version }) {
    this.version = version;
    this.seats = owners.map((peer, number) => new Seat(number, peer));
    this.handLimit = owners.length <= 3 ? 3 : 2;
  }

  /** @param {number} peer */
  seatsOf(peer) {
    return this.seats.filter((seat) => seat.peer === peer);
  }

  /** @param {number} peer */
  isAway(peer) {
    return this.seatsOf(peer)[0].away;
  }

  /** @param {Seat} seat */
  free(seat) {
    return this.phase === "playing" && !seat.out && !seat.meet && seat.hand.length > 0;
  }

  /** @param {Seat} seat */
  endCall(seat) {
    seat.call = null;
    for (const other of this.seats) other.call?.offers.delete(seat);
  }

  /** @param {string} ending */
  endGame(ending) {
    if (this.ending) return;
    this.ending = ending;
    this.phase = "closing";
    for (const seat of this.seats) this.endCall(seat);
  }

  advance() {
    const present = this.seats.filter((seat) => !seat.out);
    if (present.filter((seat) => seat.cardsLeft > 0).length < 2) this.endGame("dusk");
    if (this.version === 1) this.begin();
    if (this.phase === "closing" && this.meets.size === 0) this.phase = "audit";
  }

  /** Goes from `reading` to `playing`, if no seat is still to be waited for. */
  begin() {
    const waiting = this.seats.some((seat) => !(seat.ready || seat.away || seat.out));
    if (this.phase === "reading" && !waiting) this.phase = "playing";
  }

  adjourn() {
    this.endGame("adjourned");
    this.advance();
  }

  /**
   * Whether a whole peer has forfeited, and those still playing are no quorum.
   * @param {number} quorum
   */
  stranded(quorum) {
    const playing = this.seats.filter((seat) => !seat.out && (this.version > 2 || !seat.away));
    return (
      this.seats.some(({ peer }) => this.seatsOf(peer).every((seat) => seat.forfeited)) &&
      new Set(playing.map((seat) => seat.peer)).size < quorum
    );
  }

  /**
   * @param {number} peer
   * @param {boolean} paused
   */
  pause(peer, paused) {
    if (this.version < 3 || this.phase !== "playing" || paused === this.paused) return;
    if (paused && count(this.pausers, peer) === MAX_PAUSES) return;
    if (paused) this.pausers.push(peer);
    this.paused = paused;
  }

  /** @param {Seat} seat */
  markReady(seat) {
    if (this.phase !== "reading") return;
    seat.ready = true;
    if (this.version === 1) this.advance();
  }

  /**
   * @param {Seat} seat
   * @param {number} id
   * @param {string} sound
   * @param {string} hash
   */
  call(seat, id, sound, hash) {
    if (!this.free(seat)) return;
    this.endCall(seat);
    seat.call = { id, sound, offers: new Set(), early: new Map() };
    seat.lastCall = { id, hash, hand: [...seat.hand] };
    for (const other of this.seats) {
      if (other.call?.early.get(seat) === id) this.offer(other, other.call.id, seat, id);
    }
  }

  /**
   * @param {Seat} seat
   * @param {number} id
   * @param {Seat | undefined} to
   * @param {number} toId
   */
  offer(seat, id, to, toId) {
    const { call } = seat;
    if (!this.free(seat) || call?.id !== id || !to || to === seat) return;
    if (toId > (to.lastCall?.id ?? -1)) {
      call.early.set(to, toId);
    } else if (to.call?.id === toId && to.call.sound === call.sound) {
      if (to.call.offers.has(seat)) this.lock([seat, to], call.sound);
      else call.offers.add(to);
    }
  }

  /**
   * @param {Seat[]} pair
   * @param {string} sound
   */
  lock(pair, sound) {
    const seats = pair.toSorted((a, b) => a.number - b.number);
    const meet = { number: this.nextMeet++, seats, sound, releases: new Map(), flips: new Map() };
    this.meets.set(meet.number, meet);
    for (const seat of seats) {
      seat.meet = meet;
      this.endCall(seat);
    }
    this.adjourners.clear();
  }

  /** @param {Meet} meet */
  unlock(meet) {
    this.meets.delete(meet.number);
    for (const seat of meet.seats) seat.meet = null;
  }

  /**
   * @param {Seat} seat
   * @param {number} slot
   */
  lose(seat, slot) {
    this.endCall(seat);
    if (seat.meet) this.unlock(seat.meet);
    seat.hand = seat.hand.filter((held) => held !== slot);
    seat.faceDown += 1;
    this.advance();
  }

  /** @param {Seat} seat */
  foul(seat) {
    this.lose(seat, seat.hand[0]);
  }

  /** @param {Seat} seat */
  leave(seat) {
    seat.forfeited = this.version > 1 && !this.ending;
    if (seat.owesRelease) this.foul(seat);
    this.endCall(seat);
    seat.left = true;
    this.advance();
  }

  /** @param {number} peer */
  convict(peer) {
    const seats = this.seatsOf(peer);
    if (seats[0].expelled) return;
    for (const seat of seats) {
      this.endCall(seat);
      seat.expelled = true;
      if (seat.owesRelease) seat.meet?.releases.set(seat, { slot: seat.hand[0], parcel: null });
    }
    this.advance();
  }

  /**
   * @param {number} peer
   * @param {boolean} away
   */
  setAway(peer, away) {
    for (const seat of this.seatsOf(peer).filter((one) => one.away !== away)) {
      if (away) this.endCall(seat);
      seat.away = away;
      this.advance();
    }
  }

  /**
   * Plays out a meet whose cards are open, and whose cheats are convicted.
   * @param {Meet} meet
   * @param {(string | null)[]} cards
   */
  settle(meet, cards) {
    const { seats, sound } = meet;
    const forfeit = seats.some((seat) => seat.expelled);
    if (!forfeit) this.meetsShown.push([seats.map((seat) => seat.number), sound, cards]);
    const pair = seats.map((seat, side) => ({ creature: cards[side], from: seat.number }));
    for (const [side, seat] of seats.entries()) {
      const [card, other] = [cards[side], cards[1 - side]];
      if (!forfeit && card && other) {
        const how = outcome(sound, card, other);
        seat.met.push({ outcome: how, card, sound, partner: seats[1 - side].number });
        if (how === "mates") seat.den.push(pair[1 - side]);
        if (how === "eats") seat.den.push(...pair);
      } else if (!seat.expelled) {
        seat.den.push(...pair);
      }
      seat.hand = seat.hand.filter((slot) => slot !== meet.releases.get(seat)?.slot);
      if (card) seat.shown.push(card);
      seat.truths.push(card === sound);
    }
    this.unlock(meet);
    const emptied = seats.filter((seat) => !seat.expelled && seat.cardsLeft === 0);
    if (!this.ending && emptied.length > 0) {
      this.endGame("sunset");
      for (const seat of emptied) seat.broughtSunset = !forfeit;
    }
    this.advance();
  }
}
