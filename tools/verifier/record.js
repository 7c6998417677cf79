// Judges a record's bytes, line by line. The first fault decides.

/** @import * as T from "./types.js" */

import { hash } from "./encoding.js";
import { Game, weight } from "./game.js";
import { SCHEMES } from "./reveal.js";
import { result } from "./score.js";
import { isRecordLine, parse } from "./shape.js";
import { Table } from "./table.js";

export const MAX_RECORD_BYTES = 256 * 2 ** 20;
const MAX_LINE_BYTES = 4 * 2 ** 20;
const MAX_PEER_WEIGHT = 24576;
const FORMAT = 1;

/**
 * @typedef {"altered" | "incomplete" | "unjudgeable" | "unreadable"} Refusal
 * @typedef {{verdict: "true", result: T.Result}
 *   | {verdict: Refusal, line: number, why: string}} Judgement
 */

class Fault extends Error {
  /**
   * @param {string} why
   * @param {Refusal} verdict
   */
  constructor(why, verdict = "altered") {
    super(why);
    this.verdict = verdict;
  }
}

/**
 * @param {unknown} condition
 * @param {string} otherwise
 * @returns {asserts condition}
 */
function need(condition, otherwise) {
  if (!condition) throw new Fault(otherwise);
}

/** Everything after the header. */
class Chain {
  view = 0;
  certified = true;
  forked = false;
  /** @type {T.Result | null} Set by the seal. */
  result = null;

  /** @param {T.RecordLine} header */
  constructor(header) {
    need(header.type === "p2pwild-record" && header.format === FORMAT, "this is no header");
    this.game = new Game(header.charter.charter);
    need(this.game.validCharter(header.charter.signatures), "the charter is not valid");
    const scheme = SCHEMES.get(this.game.options.reveal);
    if (!scheme) throw new Fault("its reveal scheme is unknown", "unjudgeable");
    this.table = new Table(this.game, scheme);
    this.tip = this.game.id;
    this.seqs = this.game.keys.map(() => 0);
    this.lines = hash("record", this.game.id, this.game.id, header);
  }

  /** @param {T.RecordLine} line */
  add(line) {
    need(!this.result, "there is more after the seal");
    need(line.type !== "p2pwild-record", "there is a second header");
    need(line.type === "seal" || !this.forked, "only the seal may follow a fork");
    if (line.type === "final") this.final(line);
    else if (line.type === "fork") this.fork(line);
    else this.seal(line);
    this.lines = hash("record", this.game.id, this.lines, line);
  }

  /** @param {T.Final} line */
  final({ block, certificate }) {
    const { game } = this;
    need(
      block.parent === this.tip && block.parent_view === this.view && block.view > this.view,
      "the block does not follow the one before",
    );
    const weights = game.keys.map(() => 0);
    for (const action of block.actions) {
      need(game.validAction(action), "an action is wrongly signed or too heavy");
      need(action.seq === this.seqs[action.peer]++, "an action is out of order");
      weights[action.peer] += weight(action);
      this.table.apply(action);
    }
    need(Math.max(...weights) <= MAX_PEER_WEIGHT, "one peer's actions weigh too much");
    this.view = block.view;
    this.tip = hash("block", game.id, block);
    this.certified = certificate !== null;
    if (!certificate) return;
    need(
      certificate.view === this.view &&
        certificate.block === this.tip &&
        game.finalizes(certificate),
      "the certificate does not finalize the block",
    );
  }

  /** @param {T.Fork} line */
  fork(line) {
    need(this.game.validFork(line), "the fork is not proved");
    this.forked = true;
  }

  /** @param {T.Seal} line */
  seal({ peer, ending, signature }) {
    const { table } = this;
    need(this.certified, "the last block has no certificate");
    need(this.game.signed(peer, signature, "seal", peer, this.lines, ending), "the seal is false");
    need(!(table.over && this.forked), "a finished game has a fork");
    const unfinished = this.forked ? "forked" : "abandoned";
    need(ending === (table.over ? table.board.ending : unfinished), "the game did not end so");
    this.result = result(table, ending);
  }
}

/**
 * Bytes that do not decode become U+FFFD, and so spoil only their own line.
 * @param {Buffer} data
 */
function decode(data) {
  const start = data.toString("hex", 0, 2);
  let encoding = "utf-8";
  if (/^(fffe|..00)$/.test(start)) encoding = "utf-16le";
  if (/^(feff|00..)$/.test(start)) encoding = "utf-16be";
  return new TextDecoder(encoding).decode(data).replace(/^\ufeff+/, "");
}

/**
 * @param {string} text
 * @param {boolean} first
 * @param {boolean} last
 */
function readLine(text, first, last) {
  need(Buffer.byteLength(text) <= MAX_LINE_BYTES, "the line is too long");
  const value = parse(text);
  if (value === undefined && last && text.trimStart().startsWith("{")) {
    throw new Fault("the last line is cut short", "incomplete");
  }
  if (first && value?.type === "p2pwild-record" && Number.isInteger(value.format)) {
    if (value.format > FORMAT) throw new Fault("its format is newer", "unjudgeable");
  }
  need(isRecordLine(text, value), "the line does not fit the schema");
  return value;
}

/**
 * @param {Buffer} data
 * @returns {Judgement}
 */
export function judge(data) {
  let line = 0;
  try {
    need(data.length <= MAX_RECORD_BYTES, "the file is too big");
    /** @type {Chain | undefined} */
    let chain;
    const whole = decode(data);
    const end = whole.trimEnd().length;
    for (const match of whole.matchAll(/(?!$)([^\r\n]*)(?:\r\n?|\n|$)/g)) {
      line += 1;
      const text = match[1];
      if (!text.trim() || /^```[a-z]*$/.test(text.trim())) continue;
      const value = readLine(text, !chain, match.index + text.length >= end);
      if (chain) chain.add(value);
      else chain = new Chain(value);
    }
    if (chain?.result) return { verdict: "true", result: chain.result };
    if (!chain) line = 1;
    throw new Fault("there is no seal", "incomplete");
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return { verdict: error.verdict, line: Math.max(1, line), why: error.message };
  }
}
