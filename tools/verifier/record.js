// Judges a record's bytes, line by line. The first fault decides.

/** @import { Line } from "./lines.js" */
/** @import * as T from "./types.js" */

import { Game, weight } from "./game.js";
import { readLines } from "./lines.js";
import { SCHEMES } from "./reveal.js";
import { result } from "./score.js";
import { Assents, linkTo } from "./settling.js";
import { isRecordLine, nesting, parse, writtenFields } from "./shape.js";
import { Table } from "./table.js";

const MAX_PEER_WEIGHT = 24576;
const MAX_RECORD_BYTES = 2 ** 26;
const MAX_NESTING = 64;
const LATEST_FORMAT = 3;
const LATEST_VERSION = 3;
const LINE_TYPES = ["p2pwild-record", "final", "action", "assent", "block", "fork", "seal"];
const NO_RECORD = "it is not a p2pwild record, since it does not start as one does";

/**
 * @typedef {"altered" | "incomplete" | "unjudgeable" | "unreadable"} Refusal
 * @typedef {{verdict: "true", result: T.Result, receipt: string, link: object}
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
  /** @type {T.Block[]} The `block` lines. */
  forkBlocks = [];
  /** @type {T.Result | null} Set by the seal. */
  result = null;

  /** @param {T.RecordLine} header */
  constructor(header) {
    need(header.type === "p2pwild-record", "this is no header");
    need(header.format >= 1 && header.format <= LATEST_FORMAT, "there is no such format");
    this.format = header.format;
    this.game = new Game(header.charter.charter);
    need(this.game.validCharter(header.charter.signatures), "the charter is not valid");
    need(
      Math.min(this.game.version, LATEST_VERSION) <= this.format,
      "its version is above its format",
    );
    if (this.game.version > LATEST_VERSION) throw new Fault("its protocol is newer", "unjudgeable");
    const scheme = SCHEMES.get(this.game.options.reveal);
    if (!scheme) throw new Fault("its reveal scheme is unknown", "unjudgeable");
    this.table = new Table(this.game, scheme);
    this.assents = new Assents(this.table);
    this.tip = this.game.id;
    this.seqs = this.game.keys.map(() => 0);
    this.lines = this.game.hash("record", this.game.id, header);
  }

  /** @param {T.RecordLine} line */
  add(line) {
    need(!this.result, "there is more after the seal");
    need(line.type !== "p2pwild-record", "there is a second header");
    need(line.type === "seal" || !this.forked, "only the seal may follow a fork");
    const settling = line.type === "action" || line.type === "assent";
    const begun = this.table.loose || this.assents.nonces.size > 0;
    need(
      settling ? this.forkBlocks.length === 0 : !begun || line.type === "seal",
      "the line is out of place",
    );
    if (line.type === "final") this.final(line);
    else if (line.type === "action") this.loose(line);
    else if (line.type === "assent") need(this.assents.take(line), "the assent is not valid");
    else if (line.type === "block") this.block(line);
    else if (line.type === "fork") this.fork(line);
    else this.seal(line);
    this.lines = this.game.hash("record", this.lines, line);
  }

  /** @param {T.Final} line */
  final({ block, certificate }) {
    const { game } = this;
    need(this.forkBlocks.length === 0, "a fork's blocks are followed by no fork");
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
    this.tip = game.hash("block", block);
    this.certified = certificate !== null;
    if (!certificate) return;
    need(
      certificate.view === this.view &&
        certificate.block === this.tip &&
        game.finalizes(certificate),
      "the certificate does not finalize the block",
    );
  }

  /** @param {T.Action} line */
  loose(line) {
    need(this.game.validAction(line), "the action is wrongly signed or too heavy");
    need(this.table.takeLoose(line), "the action cannot be taken loose");
  }

  /** @param {T.Block} line */
  block(line) {
    need(this.format > 1, "format 1 has no block lines");
    this.forkBlocks.push(line);
  }

  /** @param {T.Fork} line */
  fork(line) {
    const blocks = [...this.forkBlocks.splice(0), ...line.blocks];
    need(this.game.validFork({ ...line, blocks }), "the fork is not proved");
    this.forked = true;
  }

  /** @param {T.Seal} line */
  seal({ peer, ending, signature }) {
    const { table } = this;
    need(this.forkBlocks.length === 0, "a fork's blocks are followed by no fork");
    need(this.certified, "the last block has no certificate");
    need(this.game.signed(peer, signature, "seal", peer, this.lines, ending), "the seal is false");
    need(this.format > 1 || !(table.over && this.forked), "a finished game has a fork");
    need(ending === (this.forked ? "forked" : table.ending), "the game did not end so");
    this.result = result(table, ending);
  }
}

/**
 * @param {string} text
 * @param {any} value What the text parsed to.
 */
function isNewerHeader(text, value) {
  if (value?.type !== "p2pwild-record" || !(value.format > LATEST_FORMAT)) return false;
  const fields = writtenFields(text);
  const byKey = new Map(fields);
  return byKey.size === fields.length && /^\d+$/.test(byKey.get("format") ?? "");
}

/**
 * @param {string} text
 * @param {any} value What the text parsed to.
 */
function isOtherJson(text, value) {
  if (!value || "charter" in value || LINE_TYPES.includes(value.type)) return false;
  const fields = writtenFields(text);
  return new Map(fields).size === fields.length;
}

/**
 * @param {Line} line
 * @param {boolean} first
 * @param {() => Line | undefined} next Takes the next line that is not blank.
 */
function readLine({ text, overLimit }, first, next) {
  if (first && /^\[($| *\{)/.test(text)) {
    throw new Fault("it is no record, or one wrapped in an array", "unjudgeable");
  }
  if (first && text && !/^\{[ \t]*("|$)/.test(text)) throw new Fault(NO_RECORD, "unjudgeable");
  need(!overLimit, "the line is too long");
  need(nesting(text) <= MAX_NESTING, "the line is nested too deeply");
  const value = parse(text);
  if (value === undefined && text.startsWith("{")) {
    const after = next();
    if (!after) throw new Fault("the last line is cut short", "incomplete");
    if (text === "{" && after.text.startsWith('"')) {
      throw new Fault("it is no record, or a pretty-printed one", "unjudgeable");
    }
  }
  if (first && isNewerHeader(text, value)) throw new Fault("its format is newer", "unjudgeable");
  if (first && isOtherJson(text, value)) throw new Fault(NO_RECORD, "unjudgeable");
  need(isRecordLine(text, value), "the line does not fit the schema");
  return value;
}

/**
 * @param {Iterable<Buffer>} chunks The file's bytes.
 * @returns {Judgement}
 */
export function judge(chunks) {
  const held = [];
  let size = 0;
  for (const chunk of chunks) {
    held.push(Buffer.from(chunk)); // a pipe's short piece would keep its whole buffer
    size += chunk.length;
    if (size > MAX_RECORD_BYTES) {
      return { verdict: "unjudgeable", line: 0, why: "it is larger than any record" };
    }
  }
  const lines = readLines(held);
  let last = 1;
  const next = () => {
    for (let step = lines.next(); !step.done; step = lines.next()) {
      last = step.value.number;
      if (!step.value.blank) return step.value;
    }
    return undefined;
  };
  /** @type {Chain | undefined} */
  let chain;
  for (let line = next(); line; line = next()) {
    try {
      const value = readLine(line, !chain, next);
      if (chain) chain.add(value);
      else chain = new Chain(value);
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      const { verdict, message: why } = error;
      return { verdict, line: verdict === "unjudgeable" ? 0 : line.number, why };
    }
  }
  if (chain?.result) {
    const [receipt, link] = [
      chain.assents.receipt(chain.result),
      linkTo(chain.table, chain.result),
    ];
    return { verdict: "true", result: chain.result, receipt, link };
  }
  return { verdict: "incomplete", line: chain ? last : 1, why: "there is no seal" };
}
