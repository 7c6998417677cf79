// Works out each entry of protocol/vectors/peer.json afresh: node peer/vectors.js FILE

import { readFileSync } from "node:fs";
import { bytes, canonical } from "../encoding.js";
import { judge } from "../record.js";
import { isFrame, withDefaults, withoutDefaults } from "../shape.js";
import { framed, greeting, Identity, judgeGreeting, LABELS, signedBy, transcript } from "./link.js";
import { folded, nextSetting, roster } from "./lobby.js";

const PROTOCOL = new URL("../../../protocol/", import.meta.url);
const PAGE = readFileSync(new URL("specification.md", PROTOCOL), "utf8");
const WORDS = [...PAGE.matchAll(/^ {4,5}\d+((?: +[a-z]+){8})\r?$/gm)].flatMap((row) =>
  row[1].trim().split(/ +/),
);

/** @param {Buffer} hash */
const wordsOf = (hash) => [...hash.subarray(0, 5)].map((n) => WORDS[n % 64]);

/** @type {(a: unknown, b: unknown) => boolean} */
const same = (a, b) => canonical(a) === canonical(b);

/** @type {Record<string, (vector: any) => boolean>} */
const CHECKS = {
  handshake(v) {
    const [dialler, listener] = [new Identity(v.dialler.secret), new Identity(v.listener.secret)];
    const first = greeting(dialler.key, v.dialler.nonce);
    const second = greeting(listener.key, v.listener.nonce);
    const signed = transcript(first, second, bytes(v.certificate));
    const frames = [
      first,
      second,
      { signature: listener.sign("hello", "listener", ...signed) },
      { signature: dialler.sign("hello", "dialler", ...signed) },
    ];
    const sent = frames.map((frame) => framed(frame).toString("base64"));
    return same(frames.map(canonical), v.frames) && same(sent, v.with_lengths);
  },
  greetings: (v) => judgeGreeting(v.frame) === v.verdict,
  frames: (v) => isFrame(v.frame) === v.fits,
  presences({ message: { presence, counter, signature }, statement }) {
    const plain = withoutDefaults(withDefaults(presence));
    return (
      LABELS.statement("presence", plain, counter).toString() === statement &&
      signedBy(presence.key, signature, "presence", plain, counter)
    );
  },
  tables: (v) => folded(v.name) === v.folded,
  rosters(v) {
    const { terms, charter, game } = roster(
      withDefaults(v.me),
      v.others.map(withDefaults),
      v.chain,
    );
    return same([terms, charter, game], [v.terms, v.charter, v.game]);
  },
  settings(v) {
    const peers = [
      { setting: v.mine, arriving: true },
      { setting: v.theirs, arriving: v.both_arriving },
    ];
    return same(nextSetting(peers, v.asked, v.owner), v.announced);
  },
  receipts: (v) => same(wordsOf(Buffer.from(v.head, "hex")), v.words),
  records(v) {
    const it = judge([readFileSync(new URL(`vectors/${v.record}`, PROTOCOL))]);
    return it.verdict === "true" && same([wordsOf(bytes(it.receipt)), it.link], [v.words, v.link]);
  },
};

const { version: _, ...file } = JSON.parse(readFileSync(process.argv[2], "utf8"));
const entries = Object.keys({ ...CHECKS, ...file }).flatMap((section) =>
  [file[section]].flat().map((vector, index) => ({
    name: `${section}[${index}]`,
    right: vector && CHECKS[section]?.(vector),
  })),
);
const wrong = entries.filter(({ right }) => !right).map(({ name }) => name);
console.log(JSON.stringify({ checked: entries.length, wrong }));
process.exitCode = Number(wrong.length > 0);
