// Works out each entry of protocol/vectors/primitives.json afresh.

import { sign } from "node:crypto";
import { PACK_SIZE } from "./board.js";
import * as curves from "./curves.js";
import { bytes, canonical, Labels, range } from "./encoding.js";
import { acceptsProof, GENERATOR, pointOf, write } from "./pack.js";
import { interpolate } from "./reveal.js";
import { readBody } from "./shape.js";

/**
 * @param {{game: string, hashes: string[]}} pack
 * @param {unknown} proof
 * @param {Labels} labels
 */
function accepted({ game, hashes }, proof, labels) {
  const body = readBody(canonical(proof), labels.version);
  return body?.type === "proof" && acceptsProof({ id: game, labels }, hashes, body);
}

/** @type {Record<string, (vector: any, labels: Labels) => boolean>} */
const CHECKS = {
  statements: (v, labels) => labels.statement(v.label, ...v.fields).equals(bytes(v.bytes)),
  signature(v, labels) {
    const message = labels.statement(v.label, ...v.fields);
    return (
      curves.publicOf("Ed25519", v.secret) === v.key &&
      sign(null, message, curves.privateKey("Ed25519", v.secret)).equals(bytes(v.signature)) &&
      curves.goodSignature(v.key, v.signature, message, labels.version)
    );
  },
  small_order_r({ version, key, label, signature, valid }) {
    const message = new Labels(version).statement(label);
    return curves.goodSignature(key, signature, message, version) === valid;
  },
  keys: (v) =>
    curves.usableIdentity(v.key) === v.identity && curves.usableFlipKey(v.key) === v.flip_key,
  hashes: (v, labels) => labels.hash(v.label, ...v.fields) === v.hash,
  picks: (v, labels) => labels.pick(v.count, v.label, ...v.fields) === BigInt(v.index),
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
  pack: (v, labels) =>
    v.generator === write(GENERATOR) &&
    v.proof.seat === v.seat &&
    range(PACK_SIZE).every(
      (slot) =>
        labels.hash("card", v.game, v.seat, slot, ...v.openings[slot]) === v.hashes[slot] &&
        pointOf({ id: v.game, labels }, v.seat, slot, v.openings[slot]) === v.proof.points[slot],
    ) &&
    accepted(v, v.proof, labels) &&
    v.refused.length > 0 &&
    v.refused.every((/** @type {any} */ { proof }) => !accepted(v, proof, labels)),
};

/**
 * A section that is missing, or that has no check here, counts as wrong.
 * @param {Record<string, unknown>} file
 */
export function checkPrimitives({ version, ...vectors }) {
  const labels = new Labels(Number(version));
  const entries = Object.keys({ ...CHECKS, ...vectors }).flatMap((section) =>
    [vectors[section]].flat().map((vector, index) => ({
      name: `${section}[${index}]`,
      right: vector && CHECKS[section]?.(vector, labels),
    })),
  );
  const wrong = entries.filter(({ right }) => !right).map(({ name }) => name);
  return { checked: entries.length, wrong };
}
