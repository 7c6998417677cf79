// A game in which nothing happens by chance, with the steps that scripted records are told in.

/** @import { Duty } from "../types.js" */
/** @import { Plan } from "./forger.js" */

import { range } from "../encoding.js";
import { outcome } from "../score.js";
import { Rabble } from "./rabble.js";

const MAX_DEALS = 20;
const GIFT = { name: "Gift", text: "", points: 1, at_least: { meets: 0 }, at_most: {} };
const OPTIONS = { mating_bonus: false, deck: [GIFT], reveal: "threshold" };

/** @typedef {(script: Script) => object[] | void} Story It may give the record's lines itself. */

/** The cards that were dealt do not suit the story. */
class Misdeal extends Error {}

/** Three peers of one seat each, unless it is told to start again. Every Objective earns 1. */
export class Script extends Rabble {
  /** @param {Plan} plan */
  constructor(plan) {
    const options = { ...OPTIONS, ...plan.options };
    super({ orderly: true, seats: [1, 1, 1], ...plan, options });
  }

  /** @param {Partial<Plan>} plan */
  restart(plan) {
    Object.assign(this, new Script({ seed: this.seed, version: this.game.version, ...plan }));
  }

  get seats() {
    return this.table.board.seats;
  }

  get peers() {
    return range(this.game.keys.length);
  }

  /** @param {string} kind */
  owed(kind) {
    const { draws } = this.table;
    return draws ? [...this.table.duties(draws)].filter((duty) => duty.kind === kind) : [];
  }

  /** @param {(duty: Duty) => boolean} wanted */
  pay(wanted = () => true) {
    const owed = this.owed("cut").filter(wanted);
    for (const peer of this.peers) {
      const own = owed.filter((duty) => duty.peer === peer);
      if (own.length > 0) this.cut(peer, own);
    }
  }

  /** @param {(duty: Duty) => boolean} [wanted] The cuts to pay. */
  begin(wanted) {
    this.setUp();
    this.pay(wanted);
    for (const seat of this.seats) this.move(seat, "ready");
  }

  /** @param {number} number */
  discard(number) {
    this.move(this.seats[number], "discard", { slot: this.seats[number].hand[0] });
  }

  /**
   * Agrees on a meet in which one seat eats the other, and so scores 2.
   * @param {number} eater
   * @param {number} eaten
   */
  lock(eater, eaten) {
    const [one, other] = [this.seats[eater], this.seats[eaten]];
    const slots = one.hand
      .flatMap((slot) => other.hand.map((prey) => [slot, prey]))
      .find(
        ([slot, prey]) =>
          outcome("", this.packs[eater][slot][0], this.packs[eaten][prey][0]) === "eats",
      );
    if (!slots) throw new Misdeal(`seat ${eater} holds nothing that eats a card of seat ${eaten}`);
    this.call(one, "snerlep", slots[0]);
    this.call(other, "snerlep", slots[1]);
    this.offer(one, other);
    this.offer(other, one);
  }

  releaseAll() {
    for (const { seat } of this.owed("release")) this.release(this.seats[seat]);
  }

  flipAll() {
    for (const peer of this.peers) this.flip(peer);
  }

  /**
   * @param {number} eater
   * @param {number} eaten
   */
  meet(eater, eaten) {
    this.lock(eater, eaten);
    this.releaseAll();
    this.pay();
    this.flipAll();
  }

  /**
   * The peer that owes the duty claims it first, so that nothing it sends ends its absence.
   * @param {string} kind
   * @param {number} peer
   */
  lapse(kind, peer) {
    const duty = this.owed(kind).find((one) => one.peer === peer);
    const claimants = [...this.peers.filter((one) => one !== peer), peer];
    for (const one of claimants.slice(0, this.game.quorum))
      this.act(one, { type: "overdue", duty });
  }

  adjourn() {
    for (const peer of range(this.game.quorum)) this.act(peer, { type: "adjourn" });
  }

  auditAll() {
    for (const { seat } of this.owed("audit")) this.audit(this.seats[seat]);
  }
}

/**
 * The record of a story, from the first seed whose cards suit it.
 * @param {Story} story
 * @param {number} version
 */
export function tell(story, version) {
  for (let seed = 0; ; seed++) {
    const script = new Script({ seed, version });
    try {
      return script.sealed(story(script) ?? script.lines());
    } catch (error) {
      if (!(error instanceof Misdeal) || seed === MAX_DEALS) throw error;
    }
  }
}
