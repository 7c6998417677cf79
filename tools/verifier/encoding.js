// The canonical encoding, and the statements, hashes and picks that are built on it.

import { createHash } from "node:crypto";

/** @param {string} base64 */
export const bytes = (base64) => Buffer.from(base64, "base64");

/** @param {Buffer} data Big-endian. */
export const integer = (data) => BigInt(`0x0${data.toString("hex")}`);

/** @param {number} count */
export const range = (count) => [...Array(count).keys()];

/**
 * @param {unknown} value
 * @returns {string}
 */
export function canonical(value) {
  if (Array.isArray(value)) return `[${value.map(canonical).join(",")}]`;
  if (value === null || typeof value !== "object") return JSON.stringify(value);
  const fields = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${fields.map(([key, item]) => `${JSON.stringify(key)}:${canonical(item)}`).join(",")}}`;
}

/** The statements of one version of the protocol, which each of their labels names. */
export class Labels {
  /** @param {number} version */
  constructor(version) {
    this.version = version;
  }

  /**
   * @param {string} label
   * @param {unknown[]} fields
   */
  statement(label, ...fields) {
    return Buffer.from(canonical([`p2pwild/${this.version}/${label}`, ...fields]));
  }

  /**
   * @param {string} label
   * @param {unknown[]} fields
   */
  hash(label, ...fields) {
    return createHash("sha256")
      .update(this.statement(label, ...fields))
      .digest("base64");
  }

  /**
   * @param {number | bigint} count
   * @param {string} label
   * @param {unknown[]} fields
   */
  pick(count, label, ...fields) {
    return integer(bytes(this.hash(label, ...fields))) % BigInt(count);
  }
}
