// The middle of the table: one meet, large, and around it the other meets and the watering hole.
// A meet's slide, release and flip are CSS animations, so they never hold up the next move.

import { h } from "../dom.js";
import { state } from "../state.js";
import { say } from "../words.js";
import { cardBack, cardFace, portrait, token } from "./cards.js";
import { solid } from "./icons.js";
import { playerName } from "./widgets.js";

/** @typedef {import("../state.js").Line} Line */

const FEED_LINES = 5;
const POND_CARDS = 4;

/** @param {Meet | Met} meet @param {Player[]} players @param {number | null} me
 * @param {string} caption */
export function meetScene(meet, players, me, caption) {
  const met = "outcome" in meet ? meet : null;
  const sides = meet.seats[1] === me ? [1, 0] : [0, 1];
  const lost = me !== null && meet.seats.includes(me) && met?.taker !== me;
  const stamp = met?.outcome === "eat" && lost ? "eaten" : met?.outcome;
  /** @param {number} side @param {number} place */
  const contender = (side, place) => {
    const seat = meet.seats[side];
    const card = meet.cards?.[side];
    const taken = met && met.taker !== null;
    return h(
      ".contender",
      {
        vars: { way: place ? 1 : -1 },
        flags: { winner: taken && met.taker === seat, loser: taken && met.taker !== seat },
      },
      h(
        ".fate",
        {},
        h(".flipper", {}, cardBack(players[seat].colour), card !== undefined && cardFace(card)),
        card && card !== meet.call && h("span.bluff", {}, say("web.seat.bluff")),
      ),
      h(".holder", { "aria-hidden": true }, solid("paw")),
      playerName(seat === me ? { ...players[seat], name: say("web.you") } : players[seat]),
    );
  };
  return h(
    ".scene.meet",
    { key: `meet ${meet.number}`, "data-outcome": met?.outcome, flags: { flipped: meet.cards } },
    h(
      ".pair",
      {},
      sides.map(contender),
      stamp &&
        h(
          `.stamp.${stamp}`,
          {},
          stamp === "mate" && [solid("heart"), solid("heart"), solid("heart")],
          h("b", {}, say(`web.stamp.${stamp}`)),
        ),
    ),
    h("p.caption", { key: caption }, caption),
  );
}

/** A card lying face down under its call. @param {Player} player @param {Creature} sound
 * @param {string} caption @param {string | number} key */
export function callScene(player, sound, caption, key) {
  return h(
    ".scene.call",
    { key: `call ${key}` },
    h(
      ".pair",
      {},
      h(".laid", {}, cardBack(player.colour)),
      h(`.shout.${sound}`, {}, portrait(sound), h("b", {}, `${say(`sound.${sound}`)}!`)),
    ),
    h("p.caption", {}, caption),
  );
}

/** @param {string} key @param {...Child} children */
export function noticeScene(key, ...children) {
  return h(".scene.notice", { key }, h(".notice-box", {}, ...children));
}

/** @param {Met} met */
function miniature(met) {
  return h(
    "span.miniature",
    { "aria-hidden": true },
    met.cards.map((card, side) => {
      const loser = met.taker !== null && met.taker !== met.seats[side];
      return h("span", { flags: { loser } }, token(card));
    }),
    met.outcome === "mate" && solid("heart"),
  );
}

/** @param {View} view @param {Line} line */
function isStaged(view, { met }) {
  return met && (view.me === null || met.seats.includes(view.me));
}

/** The latest lines, newest first. @param {View} view @param {Line[]} lines */
export function feed(view, lines = state.feed) {
  /** @param {Line} line */
  const item = (line) =>
    h(
      "li",
      { key: line.key, flags: { staged: isStaged(view, line) } },
      line.met && miniature(line.met),
      h("span", {}, line.text),
    );
  return h(
    "ol.feed",
    { "aria-label": say("web.table.feed") },
    lines.slice(-FEED_LINES).reverse().map(item),
  );
}

/** All the feed that a phone has room for: the last line that is not on the stage anyway.
 * @param {View} view */
export function ticker(view) {
  const line = state.feed.filter((it) => !isStaged(view, it)).at(-1);
  return (
    line &&
    h("p.ticker", { key: line.key }, line.met && miniature(line.met), h("span", {}, line.text))
  );
}

/** @param {View} view */
export function wateringHole(view) {
  const up = view.watering_hole;
  const down = view.seats.reduce((sum, seat) => sum + seat.face_down, 0);
  const first = Math.max(0, up.length - POND_CARDS);
  const counts = say("web.table.hole", { up: up.length, down });
  const cards = up.map((card) => say(`creature.${card}`)).join(", ");
  return h(
    ".hole",
    {
      role: "img",
      "aria-label": `${say("term.watering_hole")}: ${counts}. ${cards}`,
      title: cards,
    },
    h(
      ".pond",
      {},
      up.slice(first).map((card, n) => h("span.bather", { key: first + n }, portrait(card))),
    ),
    h("b.long", {}, say("term.watering_hole")),
    h("small.long", {}, counts),
    h("b.short", {}, up.length + down),
  );
}
