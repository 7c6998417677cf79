// One game's charter, and everything that its peers' keys can vouch for: actions, votes,
// certificates, proofs and forks. This is protocol/ordering.md.

/** @import * as T from "./types.js" */

import { goodSignature } from "./curves.js";
import { bytes, Labels } from "./encoding.js";
import { isCounter } from "./score.js";

const QUORUMS = [1, 2, 2, 3, 4, 4, 5, 5];
const MAX_SEATS = 8;
const MAX_FIRST_WEIGHT = 16384;
const MAX_WEIGHT = 4096;
const NO_BLOCK = Buffer.alloc(32).toString("base64");

/** @param {T.Action} action */
export const weight = ({ body }) => body.length + body.replace(/[^"\\]/g, "").length + 160;

/** @param {T.Member} member */
const startsAfresh = ({ players }) =>
  new Set(players.map(({ id }) => id)).size === players.length &&
  players.every(({ tally }) => Object.values(tally).every((count) => count === 0));

/** Owns the charter, and the statements that open with the game's id. */
export class Game {
  /** @param {T.Charter} charter */
  constructor(charter) {
    this.labels = new Labels(charter.version);
    this.id = this.labels.hash("charter", charter);
    this.version = charter.version;
    this.charter = charter;
    this.options = charter.options;
    this.keys = charter.members.map((member) => member.key);
    this.quorum = QUORUMS[this.keys.length - 1];
    /** The peer of each seat. */
    this.owners = charter.members.flatMap((member, peer) => member.players.map(() => peer));
  }

  /**
   * @param {string} label
   * @param {unknown[]} fields Those after the game's id.
   */
  statement(label, ...fields) {
    return this.labels.statement(label, this.id, ...fields);
  }

  /**
   * @param {string} label
   * @param {unknown[]} fields Those after the game's id.
   */
  hash(label, ...fields) {
    return this.labels.hash(label, this.id, ...fields);
  }

  /**
   * @param {number} count
   * @param {string} label
   * @param {unknown[]} fields Those after the game's id.
   */
  pick(count, label, ...fields) {
    return Number(this.labels.pick(count, label, this.id, ...fields));
  }

  /**
   * @param {number} peer
   * @param {string} signature
   * @param {string} label
   * @param {unknown[]} fields Those after the game's id.
   */
  signed(peer, signature, label, ...fields) {
    return (
      peer < this.keys.length &&
      goodSignature(this.keys[peer], signature, this.statement(label, ...fields), this.version)
    );
  }

  /** @param {string[]} signatures */
  validCharter(signatures) {
    const { keys, owners } = this;
    return (
      this.version >= 1 &&
      !("more" in this.options) && // no house rule is in it yet
      (this.version > 2 ? this.charter.members.every(startsAfresh) : !("match" in this.charter)) &&
      owners.length >= 2 &&
      owners.length <= MAX_SEATS &&
      keys.slice(1).every((key, before) => bytes(keys[before]).compare(bytes(key)) < 0) &&
      this.options.deck.every((card) =>
        Object.keys({ ...card.at_least, ...card.at_most }).every(isCounter),
      ) &&
      signatures.length === keys.length &&
      keys.every((key, peer) => this.signed(peer, signatures[peer], "agree", key))
    );
  }

  /** @param {T.Action} action */
  validAction(action) {
    const { peer, seq, body, signature } = action;
    return (
      weight(action) <= (seq === 0 ? MAX_FIRST_WEIGHT : MAX_WEIGHT) &&
      this.signed(peer, signature, "action", peer, seq, this.hash("body", peer, body))
    );
  }

  /** @param {T.Vote} vote */
  validVote({ kind, view, block, peer, signature }) {
    return (
      (kind === "nullify") === (block === NO_BLOCK) &&
      this.signed(peer, signature, kind, peer, view, block)
    );
  }

  /** @param {T.Certificate} certificate */
  finalizes({ kind, view, block, signatures }) {
    return (
      kind === "finalize" &&
      signatures.length === this.quorum &&
      signatures.slice(1).every(([peer], before) => signatures[before][0] < peer) &&
      signatures.every(([peer, signature]) =>
        this.validVote({ kind, view, block, peer, signature }),
      )
    );
  }

  /**
   * @param {T.DoubleVote | T.DoubleAction} proof
   * @returns {number | null} Null if the proof is not valid.
   */
  culprit(proof) {
    if (proof.type === "double_action") {
      const { peer, seq, first, second } = proof;
      const both = [first, second].every(([body, signature]) =>
        this.signed(peer, signature, "action", peer, seq, body),
      );
      return both && first[0] !== second[0] ? peer : null;
    }
    const { first, second } = proof;
    const clash =
      first.kind === second.kind
        ? first.block !== second.block
        : [first.kind, second.kind].sort().join() === "finalize,nullify";
    const alike = first.peer === second.peer && first.view === second.view;
    return clash && alike && this.validVote(first) && this.validVote(second) ? first.peer : null;
  }

  /** @param {T.Fork} fork */
  validFork({ low, high, blocks, proofs }) {
    if (low.view > high.view || !this.finalizes(low) || !this.finalizes(high)) return false;
    let { view, block: tip } = high;
    for (const block of blocks) {
      const next = block.view === view && this.hash("block", block) === tip;
      if (!next || view <= low.view) return false;
      view = block.parent_view;
      tip = block.parent;
    }
    return (
      view <= low.view && tip !== low.block && proofs.every((one) => this.culprit(one) !== null)
    );
  }
}
