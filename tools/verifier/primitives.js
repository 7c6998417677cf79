// Works out each entry of protocol/vectors/primitives.json afresh.

import { sign } from "node:crypto";
import * as curves from "./curves.js";
import { bytes, hash, pick, statement } from "./encoding.js";
import { interpolate } from "./reveal.js";

/** @type {Record<string, (vector: any) => boolean>} */
const CHECKS = {
  statements: (v) => statement(v.label, ...v.fields).equals(bytes(v.bytes)),
  signature(v) {
    const message = statement(v.label, ...v.fields);
    return (
      curves.publicOf("Ed25519", v.secret) === v.key &&
      sign(null, message, curves.privateKey("Ed25519", v.secret)).equals(bytes(v.signature)) &&
      curves.goodSignature(v.key, v.signature, message)
    );
  },
  keys: (v) =>
    curves.usableIdentity(v.key) === v.identity && curves.usableFlipKey(v.key) === v.flip_key,
  hashes: (v) => hash(v.label, ...v.fields) === v.hash,
  picks: (v) => pick(v.count, v.label, ...v.fields) === v.index,
  shares(v) {
    /** @type {[number, Buffer][]} */
    const shares = [...v.shares.map(bytes).entries()];
    return shares.every((_, start) => {
      const quorum = [...shares, ...shares].slice(start, start + v.needed);
      return interpolate(quorum)?.equals(bytes(v.opening));
    });
  },
  envelope: (v) =>
    curves.openEnvelope(v.private, bytes(v.info), bytes(v.envelope))?.toString("base64") ===
    v.share,
};

/**
 * A section that is missing, or that has no check here, counts as wrong.
 * @param {Record<string, unknown>} vectors
 */
export function checkPrimitives(vectors) {
  const entries = Object.keys({ ...CHECKS, ...vectors }).flatMap((section) =>
    [vectors[section]].flat().map((vector, index) => ({
      name: `${section}[${index}]`,
      right: vector && CHECKS[section]?.(vector),
    })),
  );
  const wrong = entries.filter(({ right }) => !right).map(({ name }) => name);
  return { checked: entries.length, wrong };
}
