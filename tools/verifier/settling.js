// What a record holds beyond its log, and what peers read from it: assents, receipt and link.

/** @import { Table } from "./table.js" */
/** @import * as T from "./types.js" */

import { DRAWS_PER_SEAT } from "./draws.js";
import { count, UNFINISHED } from "./score.js";

const ASSENTING_PEERS = 3;
const NO_OUTCOME = Buffer.alloc(32).toString("base64");

/** Owns the assents to one table's result. */
export class Assents {
  /** @type {Map<number, string>} */
  nonces = new Map();

  /** @param {Table} table */
  constructor(table) {
    this.table = table;
  }

  get wanted() {
    const { game, over, loose } = this.table;
    return game.version > 2 && game.keys.length === ASSENTING_PEERS && over && !loose;
  }

  /**
   * @param {T.Assent} assent
   * @returns {boolean} Whether it is valid, and its peer's first.
   */
  take({ peer, nonce, signature }) {
    const { game, head, commits } = this.table;
    if (!this.wanted || this.nonces.has(peer)) return false;
    if (!game.signed(peer, signature, "assent", peer, head)) return false;
    const seat = game.owners.indexOf(peer);
    const committed = commits[peer].cuts[DRAWS_PER_SEAT * seat];
    if (game.hash("cut", peer, seat, 0, nonce) !== committed) return false;
    this.nonces.set(peer, nonce);
    return true;
  }

  /**
   * The hash that the receipt words come from.
   * @param {T.Result} result
   */
  receipt({ ending }) {
    const { game, head } = this.table;
    if (!this.wanted || ending === "forked") return head;
    const nonces = game.keys.map((_, peer) => this.nonces.get(peer) ?? null);
    return game.hash("receipt", head, nonces);
  }
}

/**
 * What the next game's charter names as `previous`.
 * @param {Table} table
 * @param {T.Result} result
 */
export function linkTo({ game, board }, { ending, winners, scores }) {
  if (UNFINISHED.includes(ending)) return { game: game.id, outcome: NO_OUTCOME };
  const earned = board.seats.map(({ number, truths, forfeited }) => {
    if (forfeited) return { games: 0, wins: 0, points: 0, meets: 0, honest: 0 };
    const honest = count(truths, true);
    const wins = Number(winners.includes(number));
    return { games: 1, wins, points: scores[number], meets: truths.length, honest };
  });
  return { game: game.id, outcome: game.hash("outcome", earned, board.meetsShown) };
}
