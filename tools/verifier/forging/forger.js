// Holds every key of a made-up game, and signs whatever it is told to. See ../forge.js.

/** @import * as T from "../types.js" */

import { createCipheriv, createHash, sign } from "node:crypto";
import { PACK_SIZE } from "../board.js";
import { agree, keySchedule, P, privateKey, publicOf } from "../curves.js";
import { DRAWS_PER_SEAT } from "../draws.js";
import { bytes, canonical, integer, Labels, range } from "../encoding.js";
import { Game } from "../game.js";
import { SCHEMES } from "../reveal.js";
import { COUNTERS, CREATURES } from "../score.js";
import { Table } from "../table.js";
import { prove, slotsOf } from "./prover.js";

export const ZERO = Buffer.alloc(32).toString("base64");
const ACTIONS_PER_BLOCK = 6;
const DICE = new Labels(1);

/**
 * What is not given is left to the seed.
 * @typedef {object} Plan
 * @property {number} seed
 * @property {number} version
 * @property {boolean} [orderly] If so, nothing that happens one time in so many ever does.
 * @property {number[]} [seats] How many each peer has.
 * @property {Partial<T.Options>} [options]
 * @property {(charter: any) => unknown} [change] Made to the charter before it is signed.
 */

/** Owns the keys, the secrets and the log, and a table that follows the log. */
export class Forger {
  rolls = 0;
  /** @type {T.Action[]} */
  log = [];
  /** @type {string | null} An ending for the seal, in place of the true one. */
  claim = null;
  /** @type {T.Action[] | null} While it is set, actions go here, and are taken loose. */
  strays = null;

  /** @param {Plan} plan */
  constructor({ seed, version, orderly = false, seats, options: given, change }) {
    this.seed = seed;
    this.orderly = orderly;
    this.format = version;
    const peers = seats?.length ?? this.any([1, 2, 2, 3, 3, 3, 4, 4, 5, 8]);
    const secrets = range(peers)
      .map((peer) => this.secret("key", peer))
      .sort((a, b) => bytes(publicOf("Ed25519", a)).compare(bytes(publicOf("Ed25519", b))));
    this.signers = secrets.map((secret) => privateKey("Ed25519", secret));
    const tally = { games: 0, wins: 0, points: 0, meets: 0, honest: 0 };
    const members = secrets.map((secret, peer) => ({
      key: publicOf("Ed25519", secret),
      nonce: this.secret("nonce", peer),
      players: range(seats?.[peer] ?? (peers === 1 || (peers < 5 && this.oneIn(4)) ? 2 : 1)).map(
        (id) => {
          return { id: `p${id}`, name: `Zoë 🦊 ${peer}${id}`, colour: peer, kind: "bot", tally };
        },
      ),
    }));
    const options = {
      mating_bonus: this.oneIn(2),
      deck: range(this.any([0, 9, 9, 9])).map((card) => this.objective(card)),
      reveal: this.any([...SCHEMES.keys()]),
      relaxed: false,
      discard_pace_s: 0,
      spectators: true,
      timeouts: { program_ms: 5000, ready_ms: 120000, audit_ms: 20000 },
      ...given,
    };
    this.charter = { version, table: "Forged", members, options };
    change?.(this.charter);
    this.game = new Game(this.charter);
    this.table = new Table(
      this.game,
      SCHEMES.get(options.reveal) ?? this.any([...SCHEMES.values()]),
    );
    /** @type {T.Opening[][]} By seat and slot: the cards behind the points. */
    this.proven = this.game.owners.map((_, seat) => this.pack(seat, CREATURES));
    /** @type {T.Opening[][]} The cards behind the hashes. Some packs are stacked. */
    this.packs = this.proven.map((pack, seat) =>
      this.oneIn(12) ? this.pack(seat, CREATURES.slice(0, 2)) : pack,
    );
  }

  /**
   * @param {number} seat
   * @param {string[]} creatures
   * @returns {T.Opening[]}
   */
  pack(seat, creatures) {
    return range(PACK_SIZE).map((slot) => [
      creatures[slot % creatures.length],
      this.salt("card", seat, slot),
    ]);
  }

  /** @param {unknown[]} name */
  secret(...name) {
    return DICE.hash("forge", this.seed, ...name);
  }

  /** @param {unknown[]} name */
  salt(...name) {
    return bytes(this.secret(...name)).toString("base64", 0, 16);
  }

  /** @param {number} count */
  below(count) {
    return Number(DICE.pick(count, "roll", this.seed, this.rolls++));
  }

  /** @param {number} count */
  oneIn(count) {
    return !this.orderly && this.below(count) === 0;
  }

  /**
   * @template Item
   * @param {Item[]} items
   */
  any(items) {
    return items[this.below(items.length || 1)];
  }

  /** @param {number} card */
  objective(card) {
    const counter = this.any(this.oneIn(2) ? COUNTERS : COUNTERS.slice(0, 12));
    const bound = { [counter]: this.below(3) };
    const [at_least, at_most] = this.any([
      [bound, bound],
      [bound, {}],
      [{}, bound],
    ]);
    return { name: counter, text: "", points: card + 1, at_least, at_most };
  }

  /**
   * @param {number} peer
   * @param {string} label
   * @param {unknown[]} fields Those after the game's id.
   */
  sign(peer, label, ...fields) {
    const message = this.game.statement(label, ...fields);
    return sign(null, message, this.signers[peer]).toString("base64");
  }

  /** @param {number} peer */
  nextSeq(peer) {
    return (this.log.findLast((action) => action.peer === peer)?.seq ?? -1) + 1;
  }

  /**
   * @param {number} peer
   * @param {object | string} move A string is sent as it is.
   */
  act(peer, move) {
    const body = typeof move === "string" ? move : canonical(move);
    const seq = this.nextSeq(peer);
    const signature = this.sign(peer, "action", peer, seq, this.game.hash("body", peer, body));
    /** @type {T.Action} */
    const action = { type: "action", peer, seq, body, signature };
    if (!this.strays) {
      this.log.push(action);
      this.table.apply(action);
    } else if (this.table.takeLoose(action) || this.orderly || this.oneIn(25)) {
      this.strays.push(action);
    }
  }

  /**
   * The lines of what is done after the log has stopped. One that cannot be taken loose is mostly
   * left out of an unruly game.
   * @param {() => unknown} act
   */
  loosely(act) {
    /** @type {T.Action[]} */
    const lines = [];
    this.strays = lines;
    act();
    this.strays = null;
    return lines;
  }

  /** @param {number} peer */
  assent(peer, head = this.table.head) {
    const nonce = this.secret("cut", peer, this.game.owners.indexOf(peer), 0);
    return { type: "assent", peer, nonce, signature: this.sign(peer, "assent", peer, head) };
  }

  /** @param {number} seat */
  hashes(seat) {
    return this.packs[seat].map((card, slot) => this.game.hash("card", seat, slot, ...card));
  }

  /** @param {number} seat */
  slots(seat) {
    return slotsOf(this.game, seat, this.proven[seat]);
  }

  /** @param {number} seat */
  packProof(seat, slots = this.slots(seat)) {
    return prove(this.game, seat, this.hashes(seat), slots);
  }

  /** @param {number} peer */
  commit(peer) {
    const { owners } = this.game;
    return {
      type: "commit",
      packs: this.table.board.seatsOf(peer).map(({ number: seat }) => ({
        cards: this.hashes(seat),
        objective: this.game.hash("objective", seat, this.secret("objective", seat)),
      })),
      seed: this.game.hash("seed-part", peer, this.secret("seed", peer)),
      cuts: owners.flatMap((_, seat) =>
        range(DRAWS_PER_SEAT).map((draw) =>
          this.game.hash("cut", peer, seat, draw, this.secret("cut", peer, seat, draw)),
        ),
      ),
      flip_keys: range(PACK_SIZE * owners.length - 1).map((meet) =>
        publicOf("X25519", this.secret("flip", peer, meet)),
      ),
    };
  }

  /**
   * @param {number} seat
   * @param {number} slot
   */
  packed(seat, slot) {
    const [creature, salt] = this.packs[seat][slot];
    return Buffer.concat([Buffer.of(CREATURES.indexOf(creature)), bytes(salt)]);
  }

  /**
   * @param {number} seat
   * @param {number} meet
   * @param {Buffer} opening
   */
  parcel(seat, meet, opening) {
    const terms = range(this.game.quorum - 1).map((n) => integer(bytes(this.secret("term", n))));
    return this.signers.map((_, peer) => {
      const value = [...terms, integer(opening)].reduce((sum, t) => sum * BigInt(peer + 1) + t);
      // Half of the shares are left unreduced, which the specification allows.
      const share = ((value % P) + P * BigInt(this.below(2))).toString(16).padStart(64, "0");
      const sender = createHash("sha256").update(share).digest("base64");
      const encapsulated = bytes(publicOf("X25519", sender));
      const receiver = this.table.commits[peer].flip_keys[meet];
      const info = this.game.statement("share", seat, meet, peer);
      const { key, nonce } = keySchedule(
        agree(sender, bytes(receiver)),
        encapsulated,
        receiver,
        info,
      );
      const cipher = createCipheriv("aes-128-gcm", key, nonce);
      const sealed = [cipher.update(share, "hex"), cipher.final(), cipher.getAuthTag()];
      return Buffer.concat([encapsulated, ...sealed]).toString("base64");
    });
  }

  /**
   * @param {number} peer
   * @param {string} kind
   * @param {number} view
   * @param {string} block
   */
  vote(peer, kind, view, block) {
    const signature = this.sign(peer, kind, peer, view, block);
    return { type: "vote", kind, view, block, peer, signature };
  }

  /**
   * @param {number} view
   * @param {string} block
   */
  certificate(view, block, kind = "finalize", signers = range(this.game.quorum)) {
    const signatures = signers.map((peer) => [peer, this.vote(peer, kind, view, block).signature]);
    return { type: "certificate", kind, view, block, signatures };
  }

  /**
   * Every line but the seal.
   * @returns {any[]}
   */
  lines() {
    const { id, keys } = this.game;
    const signatures = keys.map((key, peer) => this.sign(peer, "agree", key));
    const charter = { type: "charter", charter: this.charter, signatures };
    let [parent, parent_view] = [id, 0];
    const finals = range(Math.ceil(this.log.length / ACTIONS_PER_BLOCK)).map((index, _, all) => {
      const actions = this.log.slice(index * ACTIONS_PER_BLOCK, (index + 1) * ACTIONS_PER_BLOCK);
      const block = { type: "block", view: 2 * index + 2, parent_view, parent, actions };
      [parent, parent_view] = [this.game.hash("block", block), block.view];
      const last = index === all.length - 1;
      return {
        type: "final",
        block,
        certificate: last ? this.certificate(block.view, parent) : null,
      };
    });
    return [{ type: "p2pwild-record", format: this.format, charter }, ...finals];
  }

  /** @param {any[]} lines */
  sealed(lines) {
    const { game, table } = this;
    const ending =
      this.claim ?? (lines.some(({ type }) => type === "fork") ? "forked" : table.ending);
    const last = lines.reduce((before, line) => game.hash("record", before, line), game.id);
    const seal = {
      type: "seal",
      ending,
      peer: 0,
      signature: this.sign(0, "seal", 0, last, ending),
    };
    return [...lines, seal].map((line) => `${canonical(line)}\n`).join("");
  }
}
