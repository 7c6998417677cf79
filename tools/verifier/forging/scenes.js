// Short games that each turn on one rule in which protocols 1 and 2 differ. In a meet, seat 0 eats.

/** @import { Script, Story } from "./script.js" */

import { CREATURES } from "../score.js";
import { ZERO } from "./forger.js";

/**
 * Peer 0 owes seat 1 a cut when its meet is locked.
 * @param {Script} s
 */
function lockInDebt(s) {
  s.begin();
  s.discard(1);
  s.lock(0, 2);
}

/**
 * Both have released, and peers 1 and 2 owe the cuts for the next draws.
 * @param {Script} s
 */
function awaitFlips(s) {
  s.begin();
  s.lock(0, 2);
  s.releaseAll();
}

/** @param {Script} s */
function finishMeet(s) {
  s.pay();
  s.flipAll();
}

/**
 * Seat 0's hashes and points are of two different packs, and it shows a card of one of them.
 * @param {Script} s
 * @param {"packs" | "proven"} shown
 */
function twoFaced(s, shown) {
  s.packs[0] = s.pack(0, [...CREATURES.slice(1), CREATURES[0]]);
  s.begin();
  const [slot] = s.seats[0].hand;
  s.move(s.seats[0], "self_flip", { slot, card: s[shown][0][slot] });
}

/** @type {Record<string, Story>} */
export const SCENES = {
  "hash-without-point": (s) => twoFaced(s, "packs"),
  "point-without-hash": (s) => twoFaced(s, "proven"),
  "release-unpaid": (s) => {
    lockInDebt(s);
    s.releaseAll();
    finishMeet(s);
  },
  "release-once-paid": (s) => {
    lockInDebt(s);
    s.releaseAll();
    s.pay();
    s.releaseAll();
    finishMeet(s);
  },
  "foul-unpaid": (s) => {
    lockInDebt(s);
    const context = s.context(s.seats[0].meet);
    s.move(s.seats[0], "release", { meet: 0, context, slot: 0, salt: s.salt(), parcel: [] });
    s.pay();
    s.releaseAll();
    finishMeet(s);
  },
  "cut-owed-after-lock": (s) => {
    s.begin();
    s.lock(0, 2);
    s.discard(1);
    s.releaseAll();
    finishMeet(s);
  },
  "flip-unpaid": (s) => {
    awaitFlips(s);
    s.flipAll();
  },
  "false-flip-unpaid": (s) => {
    awaitFlips(s);
    s.act(1, { type: "flip", meet: 0, context: s.context(s.seats[0].meet), value: ZERO });
  },
  "cut-owed-after-releases": (s) => {
    awaitFlips(s);
    s.pay(({ peer }) => peer === 1);
    s.discard(1);
    s.flipAll();
  },
  "flip-after-ending": (s) => {
    awaitFlips(s);
    s.adjourn();
    s.flipAll();
  },
  "flip-after-cut-moved": (s) => {
    awaitFlips(s);
    s.lapse("cut", 1);
    s.flipAll();
  },
  "objective-uncut": (s) => {
    s.begin(({ seat, number }) => seat > 0 || number < 10);
    // If these discards counted, the card of the meet would be gone.
    for (const slot of [...s.seats[0].hand]) s.move(s.seats[0], "discard", { slot });
    s.pay();
    s.meet(0, 2);
  },
  "objective-cutter-away": (s) => {
    s.restart({ seats: [1, 1] });
    s.setUp();
    s.pay(({ seat, number }) => seat > 0 || number < 10);
    s.move(s.seats[0], "ready");
    s.lapse("ready", 1);
    s.lock(0, 1);
    s.pay();
    s.releaseAll();
    finishMeet(s);
  },
  "best-player-leaves": (s) => {
    s.begin();
    s.meet(0, 2);
    s.goHome(0);
    s.adjourn();
    s.auditAll();
  },
  "leaves-after-ending": (s) => {
    awaitFlips(s);
    s.adjourn();
    s.goHome(0);
    s.flipAll();
    s.auditAll();
  },
  "leaver-expelled": (s) => {
    s.begin();
    s.goHome(0);
    s.act(0, { type: "cut", cuts: [[1, 0, ZERO]] });
  },
  "two-of-four-leave": (s) => {
    s.restart({ seats: [1, 1, 1, 1] });
    s.begin();
    s.goHome(0);
    s.goHome(1);
    s.auditAll();
  },
  "one-leaves-one-lapses": (s) => {
    s.restart({ seats: [1, 1, 1, 1] });
    s.begin();
    s.goHome(0);
    s.discard(1);
    s.lapse("cut", s.owed("cut")[0].peer);
    s.auditAll();
  },
  "guests-leave-in-turn": (s) => {
    s.restart({ seats: [2, 1] });
    s.setUp();
    s.lapse("ready", 1);
    // If the first to leave ended the game, the second would not forfeit.
    s.goHome(0);
  },
  "best-players-audit-lapses": (s) => {
    s.begin();
    s.meet(0, 2);
    s.adjourn();
    s.lapse("audit", 0);
    s.auditAll();
  },
};
