// Plays a random, unruly game. It reaches corners of the state machine that no real peer, honest
// or cheating, would.

/** @import { Meet, Seat } from "../board.js" */
/** @import { Duty } from "../types.js" */

import { PACK_SIZE } from "../board.js";
import { DRAWS_PER_SEAT } from "../draws.js";
import { canonical, range } from "../encoding.js";
import { CREATURES } from "../score.js";
import { Forger, ZERO } from "./forger.js";

const MAX_ACTIONS = 700;

/**
 * A proof that fits the schema, and would convict if it were checked.
 * @param {number} seat
 */
export function emptyProof(seat) {
  const points = Array(PACK_SIZE).fill(ZERO);
  const rings = Array(PACK_SIZE).fill(Buffer.alloc(192).toString("base64"));
  return { type: "proof", seat, points, blind: ZERO, rings };
}

/** Owns the tempers of the game's peers, and makes their moves. */
export class Rabble extends Forger {
  /** One move in this many is wrong in a way that would convict. */
  malice = this.any([15, 60, 200, 1e6]);
  /** One move in this many is made on a whim. */
  whim = this.any([3, 6, 20]);
  /** The peer, if there is one, that is slow to cut. */
  miser = this.below(2 * this.game.keys.length);
  /** One move in this many is a whole peer going home. */
  homesickness = this.any([40, 150, 1e6, 1e6]);

  /**
   * @param {Seat} seat
   * @param {string} type
   */
  move(seat, type, fields = {}) {
    this.act(seat.peer, { type, seat: seat.number, ...fields });
  }

  /**
   * @param {unknown[]} name
   * @returns {string} That secret, or now and then a false one.
   */
  reveal(...name) {
    return this.secret(...name, ...(this.oneIn(this.malice) ? ["false"] : []));
  }

  /** @param {Seat} seat */
  slot(seat) {
    return (this.oneIn(15) ? null : this.any(seat.hand)) ?? this.below(PACK_SIZE);
  }

  /** @param {Seat} seat */
  call(seat, sound = this.any(CREATURES), slot = this.slot(seat)) {
    const id = this.nextSeq(seat.peer);
    const card = this.game.hash("call", seat.number, id, slot, this.salt("call"));
    this.move(seat, "call", { sound, card });
  }

  /**
   * @param {Seat} seat
   * @param {Seat} to
   */
  offer(seat, to, to_call = to.lastCall?.id ?? 0) {
    this.move(seat, "offer", { call: seat.lastCall?.id ?? 0, to: to.number, to_call });
  }

  /** @param {Meet | null} meet */
  context(meet) {
    return meet && !this.oneIn(20) ? this.table.context(meet) : ZERO;
  }

  /** @param {Seat} seat */
  release(seat) {
    const { number, lastCall } = seat;
    const [meet, salt] = [seat.meet?.number ?? 0, this.salt("call")];
    const called = range(PACK_SIZE).find(
      (slot) => this.game.hash("call", number, lastCall?.id ?? 0, slot, salt) === lastCall?.hash,
    );
    const slot = (this.oneIn(30) ? null : called) ?? this.slot(seat);
    const opening = this.packed(number, this.oneIn(this.malice) ? this.slot(seat) : slot);
    const parcel = this.table.scheme.needsOwner ? [] : this.parcel(number, meet, opening);
    if (this.oneIn(this.malice)) {
      parcel[this.below(parcel.length || 1)] = Buffer.alloc(80, this.below(2)).toString("base64");
    }
    this.move(seat, "release", { meet, context: this.context(seat.meet), slot, salt, parcel });
  }

  /** @param {number} peer */
  flip(peer) {
    const meet = this.any([...this.table.board.meets.values()]);
    if (!meet) return;
    let value = this.reveal("flip", peer, meet.number);
    if (this.table.scheme.needsOwner && !this.oneIn(this.malice)) {
      const openings = meet.seats
        .filter((seat) => seat.peer === peer)
        .map((seat) => this.packed(seat.number, meet.releases.get(seat)?.slot ?? 0));
      if (openings.length && this.oneIn(this.malice)) openings[0][0] = this.below(7);
      value = Buffer.concat(openings).toString("base64");
    }
    this.act(peer, { type: "flip", meet: meet.number, context: this.context(meet), value });
  }

  /**
   * @param {number} peer
   * @param {{seat: number, number: number}[]} draws
   */
  cut(peer, draws) {
    const cuts = draws.map(({ seat, number }) => [
      seat,
      number,
      this.secret("cut", peer, seat, number),
    ]);
    if (this.oneIn(4 * this.malice)) cuts.push([this.below(8), 0, ZERO]);
    this.act(peer, { type: "cut", cuts });
  }

  /** @param {Seat} seat */
  audit(seat) {
    const cards = this.packs[seat.number];
    this.move(seat, "audit", {
      cards: this.oneIn(this.malice) ? cards.toReversed() : cards,
      objective: this.reveal("objective", seat.number),
    });
  }

  /** @param {number} peer */
  goHome(peer) {
    for (const seat of this.table.board.seatsOf(peer)) this.audit(seat);
  }

  /** @param {object} body */
  clamour(body) {
    for (const { peer } of this.table.board.seats) if (!this.oneIn(4)) this.act(peer, body);
  }

  /** @param {number} peer */
  accusation(peer) {
    const blocks = [ZERO, this.secret("a"), this.secret("b")];
    if (this.oneIn(3)) {
      const [first, second] = [this.any(blocks), this.any(blocks)].map((body) => [
        body,
        this.sign(peer, "action", peer, this.below(2), body),
      ]);
      return { type: "double_action", peer, seq: 0, first, second };
    }
    const [first, second] = range(2).map(() => {
      const kind = this.any(["propose", "notarize", "nullify", "finalize"]);
      return this.vote(peer, kind, Number(this.oneIn(6)), this.any(blocks));
    });
    return { type: "double_vote", first, second };
  }

  /**
   * @param {Seat} seat
   * @param {Seat} other
   * @param {Duty[]} duties
   */
  stray(seat, other, duties) {
    const slot = this.slot(seat);
    const pack = this.any([this.packs, this.proven])[seat.number];
    const card = pack[this.oneIn(this.malice) ? this.slot(seat) : slot];
    const duty = this.any(duties) ?? { kind: "cut", peer: seat.peer, seat: 0, number: 0 };
    this.any([
      () => this.move(seat, this.any(["ready", "withdraw"])),
      () => this.move(seat, "doze", { dozing: this.oneIn(2) }),
      () => this.move(seat, "discard", { slot }),
      () => this.move(seat, "self_flip", { slot, card }),
      () => this.move(seat, "ready", { seat: this.below(8) }),
      () => this.call(seat, other.call?.sound),
      () => this.offer(seat, other),
      () => this.offer(seat, other, this.nextSeq(other.peer)),
      () => this.release(seat),
      () => this.flip(seat.peer),
      () => this.cut(seat.peer, [{ seat: other.number, number: this.below(DRAWS_PER_SEAT) }]),
      () => this.act(seat.peer, { type: this.any(["back", "hurry", "adjourn"]) }),
      () => this.move(seat, "pause", { paused: this.oneIn(2) }),
      () => this.act(seat.peer, ` ${canonical({ type: "discard", seat: seat.number, slot })}`),
      () => this.act(seat.peer, { type: "overdue", duty }),
      () => this.clamour({ type: "overdue", duty }),
      () => this.clamour({ type: "overdue", duty: duties.at(-1) ?? duty }),
      () =>
        this.oneIn(3) &&
        this.act(other.peer, { type: "accuse", proof: this.accusation(seat.peer) }),
      () => this.oneIn(6) && this.audit(seat),
      () => this.act(seat.peer, emptyProof(seat.number)),
    ])();
  }

  /** @param {Duty[]} duties */
  step(duties) {
    const { seats, meets } = this.table.board;
    const [seat, other, duty] = [this.any(seats), this.any(seats), this.any(duties)];
    if (this.oneIn(this.whim)) return this.stray(seat, other, duties);
    if (this.table.board.paused && this.oneIn(8))
      return this.move(seat, "pause", { paused: false });
    if (this.oneIn(this.homesickness)) return this.goHome(seat.peer);
    const withheld = duty?.kind === "cut" && duty.peer === this.miser && !this.oneIn(4);
    if (duty && !withheld && !this.oneIn(4)) {
      const { kind, peer } = duty;
      if (kind === "ready") return this.move(seats[duty.seat], "ready");
      if (kind === "release") return this.release(seats[duty.seat]);
      if (kind === "audit" && this.oneIn(5)) return this.clamour({ type: "overdue", duty });
      if (kind === "audit") return this.audit(seats[duty.seat]);
      if (kind === "flip") return this.flip(peer);
      const owed = duties.filter((one) => one.kind === "cut" && one.peer === peer);
      return this.cut(peer, this.oneIn(4) ? [duty] : owed.slice(0, 32));
    }
    if (meets.size && !this.oneIn(3)) return this.flip(seat.peer);
    if (seat === other || seat.out || other.out) return this.act(seat.peer, { type: "back" });
    this.call(seat, this.any([...CREATURES, this.packs[seat.number][seat.hand[0] ?? 0][0]]));
    const early = this.oneIn(3);
    if (early) this.offer(seat, other, this.nextSeq(other.peer) + Number(seat.peer === other.peer));
    this.call(other, seat.call?.sound);
    if (!early) this.offer(seat, other);
    if (this.oneIn(this.whim)) this.stray(this.any([seat, other]), this.any(seats), duties);
    this.offer(other, seat);
  }

  /** @param {number} peer */
  openSeed(peer) {
    this.act(peer, { type: "seed", value: this.secret("seed", peer) });
  }

  /** Every commit and proof, among bodies that come too early, too late or from the wrong peer. */
  commitAll() {
    const { keys, owners, version } = this.game;
    for (const peer of keys.keys()) {
      this.act(peer, this.commit(peer));
      for (const [seat, owner] of owners.entries()) {
        if (this.oneIn(6)) this.openSeed(peer);
        if (owner === peer && version > 1) this.act(peer, this.packProof(seat));
        if (this.oneIn(8)) this.act(peer, emptyProof(seat));
      }
    }
  }

  setUp() {
    this.commitAll();
    for (const peer of this.game.keys.keys()) this.openSeed(peer);
  }

  /** What the log never got to. */
  straggle() {
    for (const _ of range(this.below(8))) {
      const [seat, other] = range(2).map(() => this.any(this.table.board.seats));
      if (this.oneIn(2)) this.audit(seat);
      else if (this.oneIn(8)) this.stray(seat, other, []);
      else this.act(other.peer, { type: "accuse", proof: this.accusation(seat.peer) });
    }
  }

  play() {
    const { table, game } = this;
    const actions = this.oneIn(3) ? this.below(MAX_ACTIONS / 5) : MAX_ACTIONS;
    const impatient = this.oneIn(2);
    this.setUp();
    while (table.draws && !table.over && this.log.length < actions) {
      this.step([...table.duties(table.draws)]);
      if (impatient && table.board.ending) break;
    }
    if (this.oneIn(2)) this.act(0, { type: "back" });
    if (game.version < 3) return this.lines();
    const assenting = (table.over && game.keys.length === 3) || this.oneIn(25);
    const peers = assenting ? range(game.keys.length).filter(() => !this.oneIn(4)) : [];
    const assents = peers.map((peer) => this.assent(peer));
    return [...this.lines(), ...assents, ...this.loosely(() => this.straggle())];
  }
}
