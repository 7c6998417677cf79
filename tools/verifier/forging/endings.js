// Short games that each turn on a rule which is new in protocol 3. In a meet, seat 0 eats.

/** @import { Script, Story } from "./script.js" */

import { ZERO } from "./forger.js";

/**
 * One meet, and then an ending that no audit follows.
 * @param {Script} s
 */
function ended(s, seats = [1, 1, 1]) {
  s.restart({ seats });
  s.begin();
  s.meet(0, 1);
  s.adjourn();
}

/**
 * @param {(s: Script) => object[]} beyond The lines after a log that gave its result.
 * @returns {Story}
 */
const finished =
  (beyond, seats = [1, 1, 1]) =>
  (s) => {
    ended(s, seats);
    s.auditAll();
    return [...s.lines(), ...beyond(s)];
  };

/**
 * @param {(s: Script) => unknown} act What it does is loose.
 * @returns {Story}
 */
const cutShort = (act) => (s) => {
  ended(s, [1, 1]);
  return [...s.lines(), ...s.loosely(() => act(s))];
};

/**
 * @param {Script} s
 * @param {number} peer
 */
function accuse(s, peer) {
  const [first, second] = ["a", "b"].map((it) => s.vote(peer, "notarize", 1, s.secret(it)));
  s.act(0, { type: "accuse", proof: { type: "double_vote", first, second } });
}

/**
 * @param {Script} s
 * @param {boolean[]} changes
 */
function pause(s, ...changes) {
  for (const paused of changes) s.move(s.seats[1], "pause", { paused });
}

/**
 * A meet is tried after these.
 * @param {boolean[]} changes
 * @returns {Story}
 */
const pausing =
  (...changes) =>
  (s) => {
    s.begin();
    pause(s, ...changes);
    s.meet(0, 2);
  };

/**
 * @param {(charter: any) => unknown} change
 * @returns {Story}
 */
const chartered = (change) => (s) => s.restart({ seats: [2, 1], change });

/** @param {Script} s */
const fork = (s) => {
  const [low, high] = ["low", "high"].map((it) => s.certificate(2, s.secret(it)));
  return { type: "fork", low, high, blocks: [], proofs: [] };
};

const MATCH = { previous: null, begins: true, wins: 3, same_room: false, bench: [] };

/** @type {Record<string, Story>} */
export const ENDINGS = {
  "with-a-match": chartered((it) => Object.assign(it, { match: MATCH })),
  "with-half-a-match": chartered((it) => Object.assign(it, { match: { wins: 3 } })),
  "with-a-null-match": chartered((it) => Object.assign(it, { match: null })),
  "with-more": chartered((it) => Object.assign(it.options, { more: { naps: 1 } })),
  "one-id-twice": chartered((it) => Object.assign(it.members[0].players[1], { id: "p0" })),
  "a-tally": chartered((it) => Object.assign(it.members[0].players[0].tally, { wins: 1 })),

  paused: pausing(true),
  unpaused: pausing(true, false),
  "third-pause": pausing(true, true, false, true, false, true),
  "fourth-pause": pausing(true, false, true, false, true, false, true),
  "paused-too-soon": (s) => {
    s.setUp();
    pause(s, true);
    s.pay();
    for (const seat of s.seats) s.move(seat, "ready");
    s.meet(0, 2);
  },
  "paused-in-a-meet": (s) => {
    s.begin();
    s.lock(0, 2);
    pause(s, true);
    s.releaseAll();
    s.pay();
    s.flipAll();
  },
  "false-card-while-paused": (s) => {
    s.begin();
    pause(s, true);
    s.move(s.seats[0], "self_flip", { slot: 0, card: s.packs[0][1] });
  },
  "false-card-after-a-paused-ending": (s) => {
    s.begin();
    pause(s, true);
    s.adjourn();
    s.move(s.seats[0], "self_flip", { slot: 0, card: s.packs[0][1] });
  },
  "no-meet": (s) => {
    s.begin();
    s.adjourn();
    s.auditAll();
  },

  "cut-short": cutShort(() => {}),
  "loose-audit": cutShort((s) => s.audit(s.seats[1])),
  "loose-audit-twice": cutShort((s) => [1, 1].map((seat) => s.audit(s.seats[seat]))),
  "loose-audit-of-a-rival": cutShort((s) =>
    s.act(0, { type: "audit", seat: 1, cards: s.packs[1], objective: ZERO }),
  ),
  "loose-false-audit": cutShort((s) =>
    s.move(s.seats[0], "audit", { cards: s.packs[0], objective: ZERO }),
  ),
  "loose-audits-then-a-proof": cutShort((s) => [s.auditAll(), accuse(s, 0)]),
  "loose-proof-twice": cutShort((s) => [accuse(s, 1), accuse(s, 1)]),
  "loose-move": cutShort((s) => s.discard(0)),
  "loose-audit-in-a-meet": (s) => {
    s.begin();
    s.lock(0, 2);
    s.adjourn();
    return [...s.lines(), ...s.loosely(() => s.audit(s.seats[1]))];
  },
  "loose-and-too-soon": (s) => {
    s.begin();
    return [...s.lines(), ...s.loosely(() => s.audit(s.seats[0]))];
  },
  "loose-in-set-up": (s) => {
    s.commitAll();
    return [...s.lines(), ...s.loosely(() => accuse(s, 1))];
  },
  "loose-proof-and-no-ending": (s) => {
    s.begin();
    return [...s.lines(), ...s.loosely(() => accuse(s, 1))];
  },
  "loose-after-a-result": finished((s) => s.loosely(() => accuse(s, 1))),
  "loose-then-final": (s) => {
    ended(s);
    return s.lines().toSpliced(-1, 0, ...s.loosely(() => accuse(s, 1)));
  },
  "loose-then-fork": (s) => {
    ended(s);
    return [...s.lines(), ...s.loosely(() => accuse(s, 1)), fork(s)];
  },

  assents: finished((s) => [2, 0, 1].map((peer) => s.assent(peer))),
  "assent-of-a-second-seat": finished((s) => [s.assent(1)], [2, 1, 1]),
  "assent-twice": finished((s) => [s.assent(0), s.assent(0)]),
  "assent-at-two": finished((s) => [s.assent(0)], [1, 1]),
  "assent-of-a-fourth": finished((s) => [{ ...s.assent(0), peer: 3 }]),
  "assent-with-another-nonce": finished((s) => [{ ...s.assent(0), nonce: ZERO }]),
  "assent-to-another-head": finished((s) => [s.assent(0, ZERO)]),
  "assent-then-fork": finished((s) => [s.assent(0), fork(s)]),
  "assent-after-fork": finished((s) => [fork(s), s.assent(0)]),
  "assent-to-loose-audits": (s) => {
    ended(s);
    return [...s.lines(), ...s.loosely(() => s.auditAll()), s.assent(0)];
  },
};
