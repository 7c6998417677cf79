// Applies the log's actions: set-up, each body, duties, and what follows. This is "The table".

/** @import { Meet, Seat } from "./board.js" */
/** @import { Game } from "./game.js" */
/** @import { Scheme } from "./reveal.js" */
/** @import * as T from "./types.js" */

import { Board, PACK_SIZE } from "./board.js";
import { usableFlipKey } from "./curves.js";
import { DRAWS_PER_SEAT, Draws } from "./draws.js";
import { canonical } from "./encoding.js";
import { acceptsProof, pointOf } from "./pack.js";
import { unpack } from "./reveal.js";
import { CREATURES, count } from "./score.js";
import { readBody } from "./shape.js";

const COPIES = 2;
const STOPPED_BY_A_PAUSE = ["ready", "call", "offer", "discard", "self_flip"];

/** Owns what the peers have committed to, the claims on duties, and the head. */
export class Table {
  /** @type {T.Commit[]} By peer, with holes during set-up. */
  commits = [];
  /** @type {Map<Seat, string[]>} The points of each seat that is proven. */
  points = new Map();
  /** @type {Map<number, string>} */
  seedParts = new Map();
  /** @type {Draws | null} Null during set-up. */
  draws = null;
  /** @type {Map<string, Set<number>>} Who has called each duty overdue. */
  claimants = new Map();
  voided = false;
  over = false;
  /** Whether an action has been taken loose. */
  loose = false;

  /**
   * @param {Game} game
   * @param {Scheme} scheme
   */
  constructor(game, scheme) {
    this.game = game;
    this.scheme = scheme;
    this.board = new Board(game);
    this.head = game.id;
  }

  /** @param {T.Action} action */
  apply({ peer, seq, body: text }) {
    if (this.over || this.voided) return;
    const { board } = this;
    this.head = this.game.hash("head", this.head, peer, seq, text);
    board.setAway(peer, false);
    const body = readBody(text, this.game.version);
    if (!this.draws) this.setUp(peer, body);
    else if (body && "seat" in body) this.move(peer, seq, body, this.draws);
    else if (body) this.serve(peer, body, this.draws);
    if (this.draws) this.follow(this.draws);
  }

  /**
   * @param {T.Action} action One that the log never got to.
   * @returns {boolean} Whether it could be taken.
   */
  takeLoose(action) {
    const { board, game } = this;
    if (game.version < 3 || !this.draws || (this.over && !this.loose)) return false;
    const body = readBody(action.body, game.version);
    if (body?.type === "accuse") {
      const culprit = game.culprit(body.proof);
      if (culprit === null || board.seatsOf(culprit)[0].expelled) return false;
    } else {
      const seat = body?.type === "audit" ? board.seats.at(body.seat) : undefined;
      if (seat?.peer !== action.peer || !board.ending) return false;
      if (seat.out || seat.secret !== null || seat.auditLapsed) return false;
    }
    [this.loose, this.over] = [true, false];
    this.apply(action);
    return true;
  }

  /** That of a record which stops here, and proves no fork. */
  get ending() {
    return ((this.over || this.game.version > 2) && this.board.ending) || "abandoned";
  }

  /**
   * "What follows". In version 1 no seat forfeits, so no table is ever stranded.
   * @param {Draws} draws
   */
  follow(draws) {
    const { board, game } = this;
    for (const meet of [...board.meets.values()]) this.open(meet);
    if (!board.ending && board.stranded(game.quorum)) board.adjourn();
    this.over = board.phase === "audit" && !board.seats.some((seat) => this.owesAudit(seat));
    if (!board.ending) draws.refill();
    if (game.version === 1) return;
    if (!draws.objectiveAwaited) board.begin();
    draws.note();
  }

  /**
   * @param {number} peer
   * @param {T.Body | null} body
   */
  setUp(peer, body) {
    const { keys } = this.game;
    if (!this.commits[peer]) {
      if (body?.type === "commit" && this.usable(peer, body)) this.commits[peer] = body;
      else this.spoil(peer);
      return;
    }
    if (body?.type === "proof") return this.prove(peer, body);
    if (!this.allCommitted) return;
    if (body?.type === "overdue") {
      const owing = [...keys.keys()].filter((one) => !this.seedParts.has(one));
      const duties = owing.map((one) => ({ kind: "seed", peer: one, seat: 0, number: 0 }));
      this.voided = this.lapses(peer, body.duty, duties);
    }
    if (body?.type !== "seed" || this.seedParts.has(peer)) return;
    if (this.game.hash("seed-part", peer, body.value) !== this.commits[peer].seed)
      return this.spoil(peer);
    this.seedParts.set(peer, body.value);
    if (this.seedParts.size < keys.length) return;
    const parts = keys.map((_, one) => this.seedParts.get(one));
    this.draws = new Draws(this.game, this.board, this.game.hash("table-seed", parts));
  }

  get allCommitted() {
    const { keys, owners, version } = this.game;
    const proven = version === 1 || this.points.size === owners.length;
    return proven && keys.every((_, peer) => this.commits[peer]);
  }

  /**
   * @param {number} peer
   * @param {T.Proof} proof
   */
  prove(peer, proof) {
    const seat = this.board.seats.at(proof.seat);
    if (seat?.peer !== peer || this.points.has(seat)) return;
    if (!acceptsProof(this.game, this.packOf(seat).cards, proof)) return this.spoil(peer);
    this.points.set(seat, proof.points);
  }

  /** @param {number} peer Convicted during set-up. */
  spoil(peer) {
    this.board.convict(peer);
    this.voided = true;
  }

  /**
   * @param {number} peer
   * @param {T.Commit} commit
   */
  usable(peer, { packs, cuts, flip_keys }) {
    const seats = this.board.seats.length;
    return (
      packs.length === this.board.seatsOf(peer).length &&
      cuts.length === DRAWS_PER_SEAT * seats &&
      flip_keys.length === PACK_SIZE * seats - 1 &&
      flip_keys.every(usableFlipKey)
    );
  }

  /**
   * The bodies that count from any peer, even an expelled one.
   * @param {number} peer
   * @param {Exclude<T.Body, T.Move>} body
   * @param {Draws} draws
   */
  serve(peer, body, draws) {
    const { board, game } = this;
    const commit = this.commits[peer];
    switch (body.type) {
      case "cut": {
        const honest = body.cuts.every(
          ([seat, draw, value]) =>
            game.hash("cut", peer, seat, draw, value) === commit.cuts[DRAWS_PER_SEAT * seat + draw],
        );
        if (!honest) return board.convict(peer);
        for (const [seat, draw, value] of body.cuts) {
          if (draws.owed[seat].get(draw) === peer) draws.cut(seat, draw, value);
        }
        return;
      }
      case "flip": {
        const meet = board.meets.get(body.meet);
        if (meet?.releases.size !== 2 || meet.flips.has(peer)) return;
        if (body.context !== this.context(meet) || draws.unpaid(peer, meet)) return;
        const good = this.scheme.accepts(meet, peer, commit.flip_keys[meet.number], body.value);
        return good ? meet.flips.set(peer, body.value) : board.convict(peer);
      }
      case "overdue":
        return this.overdue(peer, body.duty, draws);
      case "accuse": {
        const culprit = game.culprit(body.proof);
        if (culprit !== null) board.convict(culprit);
        return;
      }
      case "adjourn":
        if (board.adjourners.add(peer).size >= game.quorum) board.adjourn();
    }
  }

  /**
   * The bodies of one seat.
   * @param {number} peer
   * @param {number} seq
   * @param {T.Move} body
   * @param {Draws} draws
   */
  move(peer, seq, body, draws) {
    const { board } = this;
    const seat = board.seats.at(body.seat);
    if (seat?.peer !== peer || seat.out) return;
    if (board.paused && STOPPED_BY_A_PAUSE.includes(body.type)) return;
    switch (body.type) {
      case "pause":
        return board.pause(peer, body.paused);
      case "ready":
        return board.markReady(seat);
      case "call":
        return board.call(seat, seq, body.sound, body.card);
      case "withdraw":
        return board.endCall(seat);
      case "offer":
        return board.offer(seat, body.call, board.seats.at(body.to), body.to_call);
      case "discard":
        if (board.free(seat) && seat.hand.includes(body.slot)) board.lose(seat, body.slot);
        return;
      case "self_flip":
        return this.selfFlip(seat, body.slot, body.card);
      case "release":
        if (seat.meet && !draws.unpaid(peer, seat.meet)) this.release(seat, body);
        return;
      case "doze":
        if (body.dozing && !seat.dozing) board.endCall(seat);
        seat.dozing = body.dozing;
        return;
      case "audit":
        return this.audit(seat, body);
    }
  }

  /** @param {Meet} meet */
  context({ number, seats }) {
    const pair = seats.map((seat) => seat.number);
    const keys = this.commits.map((commit) => commit.flip_keys[number]);
    return this.game.hash("meet", number, pair, keys);
  }

  /** @param {Seat} seat */
  packOf({ number, peer }) {
    return this.commits[peer].packs[number - this.game.owners.indexOf(peer)];
  }

  /**
   * @param {Seat} seat
   * @param {number} slot
   * @param {T.Opening} opening
   */
  opens(seat, slot, opening) {
    const card = this.game.hash("card", seat.number, slot, ...opening);
    if (card !== this.packOf(seat).cards[slot]) return false;
    if (this.game.version === 1) return true;
    return pointOf(this.game, seat.number, slot, opening) === this.points.get(seat)?.[slot];
  }

  /**
   * @param {Seat} seat
   * @param {number} slot
   * @param {T.Opening} opening
   */
  selfFlip(seat, slot, opening) {
    const { board } = this;
    if (!this.opens(seat, slot, opening)) return board.convict(seat.peer);
    if (!seat.hand.includes(slot) || !(board.free(seat) || seat.owesRelease)) return;
    seat.shown.push(opening[0]);
    board.lose(seat, slot);
    if (count(seat.shown, opening[0]) > COPIES) board.convict(seat.peer);
  }

  /**
   * @param {Seat} seat
   * @param {T.Release} body
   */
  release(seat, { meet: number, context, slot, salt, parcel }) {
    const { meet, lastCall } = seat;
    if (meet?.number !== number || !seat.owesRelease || context !== this.context(meet)) return;
    const good =
      lastCall?.hand.includes(slot) &&
      this.game.hash("call", seat.number, lastCall.id, slot, salt) === lastCall.hash &&
      this.scheme.wellFormed(this.game, parcel);
    if (good) meet.releases.set(seat, { slot, parcel });
    else this.board.foul(seat);
  }

  /**
   * @param {Seat} seat
   * @param {T.Audit} body
   */
  audit(seat, { cards, objective }) {
    if (seat.secret !== null || seat.auditLapsed) return;
    const creatures = cards.map(([creature]) => creature);
    const honest =
      cards.every((opening, slot) => this.opens(seat, slot, opening)) &&
      this.game.hash("objective", seat.number, objective) === this.packOf(seat).objective &&
      CREATURES.every((creature) => count(creatures, creature) === COPIES);
    if (!honest) return this.board.convict(seat.peer);
    seat.secret = objective;
    if (this.board.phase !== "audit") this.board.leave(seat);
  }

  /** @param {Meet} meet */
  open(meet) {
    if (meet.releases.size < 2 || !this.scheme.enough(this.game, meet)) return;
    const cards = meet.seats.map((seat) => {
      const release = meet.releases.get(seat);
      if (!release?.parcel) return null;
      const opening = unpack(this.scheme.open(this.game, meet, seat, release.parcel));
      return opening && this.opens(seat, release.slot, opening) ? opening[0] : null;
    });
    for (const [side, seat] of meet.seats.entries()) {
      const card = cards[side];
      if (card === null || count(seat.shown, card) >= COPIES) this.board.convict(seat.peer);
    }
    this.board.settle(meet, cards);
  }

  /** @param {Seat} seat */
  owesAudit(seat) {
    return this.board.phase === "audit" && !seat.out && seat.secret === null && !seat.auditLapsed;
  }

  /**
   * @param {Draws} draws
   * @returns {Generator<T.Duty>} The duties that may be called overdue.
   */
  *duties(draws) {
    const { board } = this;
    for (const one of board.seats) {
      const { peer, number: seat, meet } = one;
      if (board.phase === "reading" && !(one.ready || one.away || one.out)) {
        yield { kind: "ready", peer, seat, number: 0 };
      }
      for (const [number, cutter] of board.ending ? [] : draws.owed[seat]) {
        if (!board.isAway(cutter)) yield { kind: "cut", peer: cutter, seat, number };
      }
      if (meet && one.owesRelease) yield { kind: "release", peer, seat, number: meet.number };
      if (this.scheme.needsOwner && meet?.releases.size === 2 && !meet.flips.has(peer)) {
        if (meet.releases.get(one)?.parcel) yield { kind: "flip", peer, seat, number: meet.number };
      }
      if (this.owesAudit(one)) yield { kind: "audit", peer, seat, number: 0 };
    }
  }

  /**
   * @param {number} sender
   * @param {T.Duty} duty
   * @param {T.Duty[]} owed
   * @returns {boolean} Whether this claim completes a quorum.
   */
  lapses(sender, duty, owed) {
    const name = canonical(duty);
    if (!owed.map(canonical).includes(name)) return false;
    if (this.game.version > 1 && sender === duty.peer && duty.kind !== "ready") return false;
    const claimants = (this.claimants.get(name) ?? new Set()).add(sender);
    this.claimants.set(name, claimants);
    return claimants.size >= this.game.quorum && this.claimants.delete(name);
  }

  /**
   * @param {number} sender
   * @param {T.Duty} duty
   * @param {Draws} draws
   */
  overdue(sender, duty, draws) {
    const { board } = this;
    if (!this.lapses(sender, duty, [...this.duties(draws)])) return;
    draws.lapsed.add(duty.peer);
    board.setAway(duty.peer, true);
    const seat = board.seats[duty.seat];
    const release = seat.meet?.releases.get(seat);
    if (duty.kind === "ready") board.markReady(seat);
    else if (duty.kind === "audit") seat.auditLapsed = true;
    else if (duty.kind === "flip" && seat.expelled && release) release.parcel = null;
    else if (duty.kind !== "cut") board.foul(seat);
  }
}
