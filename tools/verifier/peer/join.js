// The start of a live peer in another language: node peer/join.js HOST PORT
//
// It dials one peer, sits down at its table, asks for the mating bonus, and signs the charter. It
// prints that on the peer's first action in the game, and leaves: it cannot play. It fetches no
// records either, so it can join only a table's first game.

import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:tls";
import { canonical } from "../encoding.js";
import { defaultsOf, isFrame, withDefaults, withoutDefaults } from "../shape.js";
import * as link from "./link.js";
import { nextSetting, roster } from "./lobby.js";

/** @import { TLSSocket } from "node:tls" */
/** @import { Json } from "./lobby.js" */

const PATIENCE_MS = 20_000;
const ASKED = { ...defaultsOf("Options"), timeouts: defaultsOf("Timeouts"), mating_bonus: true };
const OWNER = { colour: 0, id: "owner", kind: "bot", name: "Jay", tally: defaultsOf("Tally") };

const random = () => randomBytes(32).toString("base64");
const identity = new link.Identity(random());

/**
 * @param {TLSSocket} socket
 * @param {AsyncGenerator<string>} frames
 * @returns {Promise<string>} The listener's key.
 */
async function shakeHands(socket, frames) {
  const [mine, certificate] = [link.greeting(identity.key, random()), socket.getPeerCertificate()];
  socket.write(link.framed(mine));
  const [answer, proof] = [(await frames.next()).value, (await frames.next()).value];
  if (link.judgeGreeting(answer) !== "accepted") throw new Error("its greeting is unusable");
  const theirs = JSON.parse(answer);
  const signed = link.transcript(mine, theirs, certificate.raw);
  if (!link.signedBy(theirs.key, JSON.parse(proof).signature, "hello", "listener", ...signed)) {
    throw new Error("it did not prove its key");
  }
  socket.write(link.framed({ signature: identity.sign("hello", "dialler", ...signed) }));
  return theirs.key;
}

/**
 * My next presence. One nonce signs one charter, so nothing changes after that.
 * @param {Json} me
 * @param {Json} other
 * @returns {Json}
 */
function react(me, other) {
  if (me.signed || !other.table) return me;
  const setting = nextSetting([me, other], ASKED, OWNER);
  const seated = { ...me, table: other.table, setting, arriving: false };
  const { terms, game } = roster(seated, [other]);
  const signed = other.agreed === terms ? [game, identity.sign("agree", game, identity.key)] : null;
  return { ...seated, agreed: terms, signed };
}

/** @param {TLSSocket} socket */
async function join(socket) {
  const frames = link.framesOf(socket);
  const key = await shakeHands(socket, frames);
  const setting = {
    ...defaultsOf("Setting"),
    by_hand: false,
    options: ASKED,
    version: 0,
  };
  let me = withDefaults({ key: identity.key, table: "", nonce: random(), players: [OWNER] });
  me = { ...me, setting, links: [key], arriving: true };
  let counter = 0;
  let charter = {};
  const announce = () => {
    const presence = withoutDefaults(me);
    const signature = identity.sign("presence", presence, counter);
    const message = { type: "presence", presence, counter, signature };
    socket.write(link.framed({ game: null, messages: [message] }));
  };
  announce();
  setInterval(announce, 1000).unref();
  for await (const text of frames) {
    if (!isFrame(text)) throw new Error("a frame does not fit the schema");
    const { game, messages } = JSON.parse(text);
    for (const { type, presence, counter: theirs, signature } of messages) {
      if (type === "action" && game === me.signed?.[0]) return charter;
      if (type !== "presence" || presence.key !== key) continue;
      if (!link.signedBy(key, signature, "presence", withoutDefaults(presence), theirs)) {
        throw new Error("a presence is wrongly signed");
      }
      const next = react(me, withDefaults(presence));
      if (canonical(next) === canonical(me)) continue;
      [me, counter] = [next, counter + 1];
      charter = roster(me, [withDefaults(presence)]).charter;
      announce();
    }
  }
  throw new Error("it closed the link");
}

const [host, port] = process.argv.slice(2);
try {
  if (!port) throw new Error("usage: node join.js HOST PORT");
  // The handshake, not the certificate, proves who is there.
  const socket = connect(Number(port), host, { minVersion: "TLSv1.3", rejectUnauthorized: false });
  setTimeout(() => socket.destroy(new Error("no game began in time")), PATIENCE_MS).unref();
  await once(socket, "secureConnect");
  console.log(canonical(await join(socket)));
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exit(1);
}
