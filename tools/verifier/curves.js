// Ed25519 signatures, X25519 flip keys, and opening an HPKE envelope (RFC 9180). Signatures are
// left to OpenSSL, since @noble/curves checks them with the cofactor.

import {
  createDecipheriv,
  createHmac,
  createPrivateKey,
  createPublicKey,
  diffieHellman,
  verify,
} from "node:crypto";
import { ed25519 } from "@noble/curves/ed25519.js";
import { bytes, integer } from "./encoding.js";

/** The integers modulo `p`, which is 2^255 - 19. */
export const FIELD = ed25519.Point.Fp;
export const P = FIELD.ORDER;
export const KEY_BYTES = 32;
const TAG_BYTES = 16;

const Y8 = 0x05fc536d880238b13933c6d305acdfd5f098eff289f4c345b027b2c28f95e826n;
const SMALL_ORDER_Y = [0n, 1n, P - 1n, Y8, P - Y8];
const SMALL_ORDER_U = [
  0n,
  1n,
  P - 1n,
  0x00b8495f16056286fdb1329ceb8d09da6ac49ff1fae35616aeb8413b7c7aebe0n,
  0x57119fd0dd4e22d8868e1c58c45c44045bef839c55b1d0b1248c50a3bc959c5fn,
];

/** @param {string} key */
const littleEndian = (key) => integer(bytes(key).reverse());

/** @param {string} key */
export function usableIdentity(key) {
  const y = BigInt.asUintN(255, littleEndian(key));
  return y < P && !SMALL_ORDER_Y.includes(y);
}

/** @param {string} key */
export function usableFlipKey(key) {
  const u = littleEndian(key);
  return u < P && !SMALL_ORDER_U.includes(u);
}

/**
 * @param {string} crv
 * @param {Buffer} key
 */
function publicKey(crv, key) {
  return createPublicKey({ format: "jwk", key: { kty: "OKP", crv, x: key.toString("base64url") } });
}

/**
 * Node takes a raw private key only as a JWK. It wants an `x` there, but derives its own.
 * @param {"Ed25519" | "X25519"} crv
 * @param {string} secret
 */
export function privateKey(crv, secret) {
  const d = bytes(secret).toString("base64url");
  return createPrivateKey({ format: "jwk", key: { kty: "OKP", crv, d, x: "" } });
}

/**
 * @param {"Ed25519" | "X25519"} crv
 * @param {string} secret
 */
export function publicOf(crv, secret) {
  const { x = "" } = createPublicKey(privateKey(crv, secret)).export({ format: "jwk" });
  return Buffer.from(x, "base64url").toString("base64");
}

/**
 * @param {string} key
 * @param {string} signature
 * @param {Buffer} message
 * @param {number} version The one in the message's label.
 */
export function goodSignature(key, signature, message, version) {
  const y = BigInt.asUintN(255, littleEndian(signature)) % P; // of R, which comes first
  if (version > 2 && SMALL_ORDER_Y.includes(y)) return false;
  return (
    usableIdentity(key) && verify(null, message, publicKey("Ed25519", bytes(key)), bytes(signature))
  );
}

const NOTHING = Buffer.alloc(0);
const KEM = "KEM\x00\x20";
const SUITE = "HPKE\x00\x20\x00\x01\x00\x01";

/**
 * @param {string} suite
 * @param {Buffer} salt
 * @param {string} label
 * @param {Buffer} material
 */
function extract(suite, salt, label, material) {
  return createHmac("sha256", salt).update(`HPKE-v1${suite}${label}`).update(material).digest();
}

/**
 * No length here is above 32, so one block of HKDF is enough.
 * @param {string} suite
 * @param {Buffer} key
 * @param {string} label
 * @param {Buffer} info
 * @param {number} length
 */
function expand(suite, key, label, info, length) {
  const prefix = Buffer.from(`HPKE-v1${suite}${label}`);
  const input = Buffer.concat([Buffer.of(0, length), prefix, info, Buffer.of(1)]);
  return createHmac("sha256", key).update(input).digest().subarray(0, length);
}

/**
 * @param {Buffer} agreed The X25519 secret of sender and receiver.
 * @param {Buffer} encapsulated
 * @param {string} receiver The public key.
 * @param {Buffer} info
 */
export function keySchedule(agreed, encapsulated, receiver, info) {
  const keys = Buffer.concat([encapsulated, bytes(receiver)]);
  const shared = expand(KEM, extract(KEM, NOTHING, "eae_prk", agreed), "shared_secret", keys, 32);
  const context = Buffer.concat([
    Buffer.of(0),
    extract(SUITE, NOTHING, "psk_id_hash", NOTHING),
    extract(SUITE, NOTHING, "info_hash", info),
  ]);
  const secret = extract(SUITE, shared, "secret", NOTHING);
  return {
    key: expand(SUITE, secret, "key", context, 16),
    nonce: expand(SUITE, secret, "base_nonce", context, 12),
  };
}

/**
 * @param {string} secret
 * @param {Buffer} other
 */
export function agree(secret, other) {
  return diffieHellman({
    privateKey: privateKey("X25519", secret),
    publicKey: publicKey("X25519", other),
  });
}

/**
 * @param {string} secret The receiver's private flip key.
 * @param {Buffer} info
 * @param {Buffer} envelope
 * @returns {Buffer | null} Null if it does not decrypt.
 */
export function openEnvelope(secret, info, envelope) {
  const encapsulated = envelope.subarray(0, KEY_BYTES);
  const receiver = publicOf("X25519", secret);
  try {
    const { key, nonce } = keySchedule(agree(secret, encapsulated), encapsulated, receiver, info);
    const cipher = createDecipheriv("aes-128-gcm", key, nonce);
    cipher.setAuthTag(envelope.subarray(-TAG_BYTES));
    return Buffer.concat([cipher.update(envelope.subarray(KEY_BYTES, -TAG_BYTES)), cipher.final()]);
  } catch {
    // OpenSSL refuses both a wrong tag and an encapsulated key of small order.
    return null;
  }
}
