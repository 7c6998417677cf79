// The handshake and framing of protocol/network.md.

import { createHash, sign } from "node:crypto";
import { goodSignature, privateKey, publicOf, usableIdentity } from "../curves.js";
import { bytes, canonical, Labels } from "../encoding.js";
import { parse } from "../shape.js";

export const VERSION = 3;
export const LABELS = new Labels(VERSION);
const HEADER_BYTES = 4;
const MAX_FRAME_BYTES = 256 * 1024;

/** One peer's lasting key. */
export class Identity {
  /** @param {string} secret */
  constructor(secret) {
    this.secret = secret;
    this.key = publicOf("Ed25519", secret);
  }

  /**
   * @param {string} label
   * @param {unknown[]} fields
   */
  sign(label, ...fields) {
    const statement = LABELS.statement(label, ...fields);
    return sign(null, statement, privateKey("Ed25519", this.secret)).toString("base64");
  }
}

/**
 * @param {string} key
 * @param {string} signature
 * @param {string} label
 * @param {unknown[]} fields
 */
export const signedBy = (key, signature, label, ...fields) =>
  goodSignature(key, signature, LABELS.statement(label, ...fields), VERSION);

/**
 * @param {string} key
 * @param {string} nonce
 */
export const greeting = (key, nonce) => ({ key, nonce, protocol: "p2pwild", version: VERSION });

/** @param {string} frame */
export function judgeGreeting(frame) {
  const it = parse(frame);
  if (it?.protocol !== "p2pwild" || !Number.isInteger(it.version)) return "refused";
  if (it.version !== VERSION) return "other version";
  const sized = [it.key, it.nonce].every((v) => typeof v === "string" && bytes(v).length === 32);
  const exact = sized && canonical(it) === canonical(greeting(it.key, it.nonce));
  return exact && usableIdentity(it.key) ? "accepted" : "refused";
}

/**
 * What both sides sign, after their role.
 * @param {{key: string, nonce: string}} dialler
 * @param {{key: string, nonce: string}} listener
 * @param {Buffer} certificate
 */
export function transcript(dialler, listener, certificate) {
  const hash = createHash("sha256").update(certificate).digest("base64");
  return [dialler.key, listener.key, dialler.nonce, listener.nonce, hash];
}

/** @param {unknown} value */
export function framed(value) {
  const [header, data] = [Buffer.alloc(HEADER_BYTES), Buffer.from(canonical(value))];
  header.writeUInt32BE(data.length);
  return Buffer.concat([header, data]);
}

/**
 * A stream's frames as text, without the keep-alives.
 * @param {AsyncIterable<Buffer>} stream
 */
export async function* framesOf(stream) {
  let held = Buffer.alloc(0);
  for await (const chunk of stream) {
    held = Buffer.concat([held, chunk]);
    while (held.length >= HEADER_BYTES) {
      const end = HEADER_BYTES + held.readUInt32BE();
      if (end > HEADER_BYTES + MAX_FRAME_BYTES) throw new Error("a frame is too big");
      if (held.length < end) break;
      if (end > HEADER_BYTES) yield held.toString("utf8", HEADER_BYTES, end);
      held = held.subarray(end);
    }
  }
}
