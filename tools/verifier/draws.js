// Who cuts each draw, which slot or Objective a cut picks, and whose cuts are unpaid.

/** @import { Board, Meet, Seat } from "./board.js" */
/** @import { Game } from "./game.js" */

import { PACK_SIZE } from "./board.js";
import { range } from "./encoding.js";

export const DRAWS_PER_SEAT = 11;
const OBJECTIVE_DRAW = 10;

/** Owns every draw that is owed or cut, and each meet's notes of them. */
export class Draws {
  /** @type {Set<number>} The peers that have ever lapsed. */
  lapsed = new Set();
  /** @type {Map<Meet, {released: boolean, owed: Map<number, number>[]}>} Copies of `owed`. */
  notes = new Map();

  /**
   * @param {Game} game
   * @param {Board} board
   * @param {string} seed The table seed.
   */
  constructor(game, board, seed) {
    this.game = game;
    this.board = board;
    this.seed = seed;
    /** @type {Map<number, number>[]} For each seat, the cutter of each draw that is owed. */
    this.owed = board.seats.map(() => new Map());
    /** @type {Map<number, string>[]} For each seat, the value of each draw that is cut. */
    this.values = board.seats.map(() => new Map());
  }

  /**
   * @param {number} seat
   * @param {number} draw
   * @param {string} value
   */
  cut(seat, draw, value) {
    this.owed[seat].delete(draw);
    this.values[seat].set(draw, value);
  }

  /**
   * @param {Seat} seat
   * @param {number} draw
   */
  assign(seat, draw) {
    const others = this.board.seats.filter((other) => other.peer !== seat.peer && !other.out);
    const group = [
      others.filter((other) => !this.lapsed.has(other.peer)),
      others.filter((other) => !other.away),
      others,
    ].find((seats) => seats.length > 0);
    if (!group) return this.cut(seat.number, draw, "");
    const peers = [...new Set(group.map((other) => other.peer))];
    this.owed[seat.number].set(draw, peers[(seat.number + draw) % peers.length]);
  }

  /** The step "Draw" of "What follows". */
  refill() {
    const { board } = this;
    for (const seat of board.seats) {
      for (const [draw, cutter] of this.owed[seat.number]) {
        if (board.seatsOf(cutter).every((its) => its.away || its.out)) this.assign(seat, draw);
      }
    }
    for (const seat of board.seats.filter((one) => !one.out && one.pack.length > 0)) {
      const [owed, values] = [this.owed[seat.number], this.values[seat.number]];
      const gone = PACK_SIZE - seat.cardsLeft + Number(seat.meet?.releases.size === 2);
      const due = range(Math.min(PACK_SIZE, gone + board.handLimit));
      if (this.game.options.deck.length > 0) due.push(OBJECTIVE_DRAW);
      for (const draw of due) if (!owed.has(draw) && !values.has(draw)) this.assign(seat, draw);
      while (seat.hand.length < board.handLimit && seat.pack.length > 0) {
        const draw = PACK_SIZE - seat.pack.length;
        if (!values.has(draw)) break;
        const fields = [seat.number, draw, this.seed, values.get(draw)];
        seat.hand.push(...seat.pack.splice(this.game.pick(seat.pack.length, "draw", ...fields), 1));
      }
    }
  }

  /** Whether a peer that is not away has an Objective's draw to cut. */
  get objectiveAwaited() {
    return this.owed.some((owed) => {
      const cutter = owed.get(OBJECTIVE_DRAW);
      return cutter !== undefined && !this.board.isAway(cutter);
    });
  }

  /** The step "Note cuts" of "What follows". */
  note() {
    for (const meet of this.board.meets.values()) {
      const released = meet.releases.size === 2;
      if (this.notes.get(meet)?.released === released) continue;
      this.notes.set(meet, { released, owed: this.owed.map((owed) => new Map(owed)) });
    }
  }

  /**
   * @param {number} peer
   * @param {Meet} meet
   */
  unpaid(peer, meet) {
    const noted = this.board.ending ? [] : (this.notes.get(meet)?.owed ?? []);
    return noted.some((owed, seat) =>
      [...owed].some(([draw, cutter]) => cutter === peer && this.owed[seat].get(draw) === peer),
    );
  }

  /** @param {Seat} seat One that has opened its pack. */
  objective({ number, secret }) {
    const { deck } = this.game.options;
    const value = this.values[number].get(OBJECTIVE_DRAW);
    if (value === undefined) return null;
    return deck[this.game.pick(deck.length, "deal", number, this.seed, value, secret)];
  }
}
