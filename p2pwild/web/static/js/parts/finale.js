// The end of a match: the podium, the awards, and everybody's nemesis.

import { h } from "../dom.js";
import { join, say, sayNote } from "../words.js";
import { portrait, token } from "./cards.js";
import { icon, paint, solid } from "./icons.js";
import { playerName } from "./names.js";
import { panel } from "./widgets.js";

/** Who stands on each step, from the first. @type {Creature[]} */
export const MASCOTS = ["megalotaur", "snerlep", "wiffaloon"];
/** @type {Record<Award["kind"], Creature>} */
export const TROPHIES = { liar: "fizzalisk", trusting: "wiffaloon", double_cross: "skeevil" };

/** @param {MatchView} match */
export function championLine({ standings }) {
  const champions = standings.filter((row) => row.rank === 1).map((row) => row.player.name);
  return say("match.champion", { names: join(champions), count: champions.length });
}

/** @param {MatchView} match */
export function podium({ standings }) {
  /** @param {MatchRow} row @param {number} place */
  const step = ({ player, rank }, place) =>
    h(
      "li",
      { vars: { ...paint(player.colour), rank, place } },
      h(".mascot", {}, rank === 1 && solid("crown"), portrait(MASCOTS[place])),
      h(
        ".step",
        {},
        playerName(player),
        h("b.rank", {}, say(`match.place.${rank}`)),
        h("small", {}, say("match.wins", { count: player.tally.wins })),
      ),
    );
  return h("ol.podium", {}, standings.slice(0, MASCOTS.length).map(step));
}

/** @param {Finale} finale */
export function awardsPanel({ awards }) {
  /** @param {Award} award @param {number} n */
  const line = ({ kind, player, why, cards }, n) =>
    h(
      "li",
      { vars: { n } },
      cards.length
        ? h("span.example", {}, token(cards[0]), icon("next"), token(cards[1]))
        : portrait(TROPHIES[kind]),
      h("div", {}, h("h3", {}, say(`award.${kind}`)), playerName(player), h("p", {}, sayNote(why))),
    );
  return awards.length > 0 && panel("awards", say("award.title"), h("ul", {}, awards.map(line)));
}

/** @param {Finale} finale @param {number} [limit] */
export function nemesesPanel({ nemeses }, limit) {
  /** @param {Nemesis} nemesis */
  const line = ({ player, by, times: count }) =>
    h(
      "li",
      {},
      playerName(player),
      h("small", {}, by ? say("award.nemesis", { count }) : say("award.no_nemesis")),
      by && playerName(by),
    );
  return panel("nemeses", say("award.nemeses"), h("ul", {}, nemeses.slice(0, limit).map(line)));
}
