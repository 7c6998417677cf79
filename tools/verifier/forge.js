// Writes well-signed records of random, unruly games, for two verifiers to judge. They reach
// corners of the state machine that no real peer, honest or cheating, would.
//
//     node forge.js FOLDER FIRST_SEED COUNT

/** @import { Meet, Seat } from "./board.js" */
/** @import { Duty } from "./types.js" */

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { PACK_SIZE } from "./board.js";
import { DRAWS_PER_SEAT } from "./draws.js";
import { canonical, hash, range } from "./encoding.js";
import { Forger } from "./forger.js";
import { Game } from "./game.js";
import { CREATURES } from "./score.js";

const MAX_ACTIONS = 700;
const ZERO = Buffer.alloc(32).toString("base64");

class Rabble extends Forger {
  /** One move in this many is wrong in a way that would convict. */
  malice = this.any([15, 60, 200, 1e6]);
  /** One move in this many is made on a whim. */
  whim = this.any([3, 6, 20]);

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
  call(seat, sound = this.any(CREATURES)) {
    const [slot, id] = [this.slot(seat), this.nextSeq(seat.peer)];
    const card = hash("call", this.game.id, seat.number, id, slot, this.salt("call"));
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
      (slot) =>
        hash("call", this.game.id, number, lastCall?.id ?? 0, slot, salt) === lastCall?.hash,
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

  /** @param {object} body */
  clamour(body) {
    for (const { peer } of this.table.board.seats) if (!this.oneIn(4)) this.act(peer, body);
  }

  /** @param {number} peer */
  proof(peer) {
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
    const card = this.packs[seat.number][this.oneIn(this.malice) ? this.slot(seat) : slot];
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
      () => this.act(seat.peer, { type: this.any(["back", "back", "adjourn"]) }),
      () => this.act(seat.peer, ` ${canonical({ type: "discard", seat: seat.number, slot })}`),
      () => this.act(seat.peer, { type: "overdue", duty }),
      () => this.clamour({ type: "overdue", duty }),
      () => this.clamour({ type: "overdue", duty: duties.at(-1) ?? duty }),
      () => this.oneIn(3) && this.act(other.peer, { type: "accuse", proof: this.proof(seat.peer) }),
      () => this.oneIn(6) && this.audit(seat),
    ])();
  }

  /** @param {Duty[]} duties */
  step(duties) {
    const { seats, meets } = this.table.board;
    const [seat, other, duty] = [this.any(seats), this.any(seats), this.any(duties)];
    if (this.oneIn(this.whim)) return this.stray(seat, other, duties);
    if (duty && !this.oneIn(4)) {
      const { kind, peer } = duty;
      if (kind === "ready") return this.move(seats[duty.seat], "ready");
      if (kind === "release") return this.release(seats[duty.seat]);
      if (kind === "audit") return this.audit(seats[duty.seat]);
      if (kind === "flip") return this.flip(peer);
      const owed = duties.filter((one) => one.kind === "cut" && one.peer === peer);
      return this.cut(peer, owed.slice(0, 32));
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

  play(actions = MAX_ACTIONS) {
    const { table, game } = this;
    for (const peer of game.keys.keys()) {
      this.act(peer, this.commit(peer));
      if (this.oneIn(4)) this.act(peer, { type: "seed", value: this.secret("seed", peer) });
    }
    for (const peer of game.keys.keys()) {
      this.act(peer, { type: "seed", value: this.secret("seed", peer) });
    }
    while (table.draws && !table.over && this.log.length < actions) {
      this.step([...table.duties(table.draws)]);
    }
    if (this.oneIn(2)) this.act(0, { type: "back" });
    return this.lines();
  }

  /** A fork whose higher block hangs from the given view, on another block than the lower. */
  fork(parent_view = 2, parent = this.secret("other")) {
    const block = { type: "block", view: 5, parent_view, parent, actions: [] };
    const low = this.certificate(2, this.secret("low"));
    const high = this.certificate(5, hash("block", this.game.id, block));
    return { type: "fork", low, high, blocks: [block], proofs: [] };
  }

  /** @param {(charter: Rabble["charter"]) => unknown} change */
  recharter(change) {
    change(this.charter);
    this.game = this.table.game = new Game(this.charter);
    return this.play(20);
  }

  /** @param {(last: any, view: number, block: string) => unknown} change */
  recertify(change) {
    const lines = this.play(20);
    const last = lines.at(-1);
    change(last, last.block.view, last.certificate.block);
    return lines;
  }

  /** @param {string[]} bodies */
  append(...bodies) {
    this.play(20);
    while (this.log.length % 6) this.act(0, { type: "back" });
    for (const body of bodies) this.act(0, body);
    return this.lines();
  }
}

/**
 * Records at the edge of validity, which only somebody with the keys could make.
 * @type {Record<string, (r: Rabble) => object[]>}
 */
const ODDITIES = {
  "no-blocks": (r) => r.lines(),
  "in-set-up": (r) => {
    r.act(0, r.commit(0));
    return r.lines();
  },
  voided: (r) => {
    r.act(0, { ...r.commit(0), flip_keys: r.commit(0).flip_keys.with(3, ZERO) });
    r.act(0, { type: "back" });
    return r.lines();
  },
  "false-seed": (r) => {
    for (const peer of r.game.keys.keys()) r.act(peer, r.commit(peer));
    r.act(0, { type: "seed", value: ZERO });
    r.act(0, { type: "seed", value: r.secret("seed", 0) });
    return r.lines();
  },
  "late-seed": (r) => {
    const peers = [...r.game.keys.keys()];
    const duty = { kind: "seed", peer: 0, seat: 0, number: 0 };
    for (const peer of peers) r.act(peer, r.commit(peer));
    for (const peer of peers) r.act(peer, { type: "overdue", duty });
    for (const peer of peers) r.act(peer, { type: "seed", value: r.secret("seed", peer) });
    return r.lines();
  },
  "version-2": (r) => r.recharter((charter) => Object.assign(charter, { version: 2 })),
  "unknown-scheme": (r) => r.recharter(({ options }) => Object.assign(options, { reveal: "new" })),
  "unknown-counter": (r) =>
    r.recharter(({ options }) => options.deck.push({ ...r.objective(0), at_most: { naps: 1 } })),
  "no-counter": (r) =>
    r.recharter(({ options }) => {
      options.deck = [{ ...r.objective(0), name: "", at_least: {}, at_most: {} }];
    }),
  uncertified: (r) => r.recertify((last) => Object.assign(last, { certificate: null })),
  notarized: (r) =>
    r.recertify((last, view, block) => {
      last.certificate = r.certificate(view, block, "notarize");
    }),
  "one-signer-twice": (r) =>
    r.recertify((last, view, block) => {
      last.certificate = r.certificate(view, block, "finalize", [0, 0, 1].slice(0, r.game.quorum));
    }),
  "heaviest-actions": (r) => r.append(...Array(6).fill("x".repeat(3936))),
  "heavy-action": (r) => r.append(`"${"x".repeat(3935)}`),
  "skipped-number": (r) => {
    r.play(20);
    r.act(0, "");
    r.act(0, "");
    r.log.splice(-2, 1);
    return r.lines();
  },
  fork: (r) => [...r.play(20), r.fork()],
  "fork-skips": (r) => [...r.play(20), r.fork(1)],
  "fork-is-a-child": (r) => [...r.play(20), r.fork(2, r.secret("low"))],
  "fork-stops-short": (r) => [...r.play(20), r.fork(3)],
  "fork-twice": (r) => [...r.play(20), r.fork(), r.fork()],
  "fork-first": (r) => r.play(20).toSpliced(-1, 0, r.fork()),
  "fork-uncertified": (r) => [...ODDITIES.uncertified(r), r.fork()],
  "fork-after-result": (r) => [...r.play(), r.fork()],
};

const [folder, ...numbers] = process.argv.slice(2);
if (numbers.length !== 2 || !numbers.every((number) => /^\d{1,6}$/.test(number))) {
  console.error("usage: node forge.js FOLDER FIRST_SEED COUNT");
  process.exit(2);
}
const [first, count] = numbers.map(Number);
for (const seed of range(count).map((index) => first + index)) {
  const rabble = new Rabble(seed);
  writeFileSync(join(folder, `game-${seed}.jsonl`), rabble.sealed(rabble.play()));
}
for (const [name, make] of Object.entries(ODDITIES)) {
  const rabble = new Rabble(first);
  const lines = make(rabble);
  writeFileSync(join(folder, `${name}.jsonl`), rabble.sealed(lines));
}
