// The match: its standings, and the table's choice of room and length.

import { h } from "../dom.js";
import { send } from "../link.js";
import { isOwner, isProjector, update } from "../state.js";
import { join, say, sayNote } from "../words.js";
import { icon, solid } from "./icons.js";
import { playerName } from "./names.js";
import { PROJECTED_ROWS } from "./scores.js";
import * as w from "./widgets.js";

const LENGTHS = [1, 2, 3, 5, 0];
const MAX_CROWNS = 5;

/** @param {number} count */
function lengthInWords(count) {
  return count ? say("match.first_to", { count }) : say("match.endless");
}

/** One for each win, and an empty one for each that is still needed.
 * @param {number} wins @param {number} needed */
function crowns(wins, needed) {
  const slots = Math.max(wins, needed);
  const label = { role: "img", "aria-label": say("match.wins", { count: wins }) };
  if (slots > MAX_CROWNS || !needed) return h("span.crowns", label, solid("crown"), `×${wins}`);
  const crown = (/** @type {number} */ n) =>
    h("span", { flags: { won: n < wins } }, solid("crown"));
  return h("span.crowns", label, [...Array(slots).keys()].map(crown));
}

/** Nothing, until a game has been finished. @param {PageFrame} frame @param {...Child} more */
export function standingsPanel({ player: me, snapshot: { match, lobby } }, ...more) {
  if (!match?.standings.length) return null;
  const shown = match.standings.slice(0, isProjector() ? PROJECTED_ROWS : undefined);
  const hidden = match.standings.length - shown.length;
  /** @param {MatchRow} row */
  const line = ({ player, rank, local, gone }) =>
    h(
      "li.row",
      { flags: { leading: rank === 1, mine: local && player.id === me } },
      h("b.rank", {}, rank),
      h("span.grow.row", {}, playerName(player), gone && h("span.tag", {}, say("web.totals.gone"))),
      h("small", {}, say("web.seat.points", { count: player.tally.points })),
      crowns(player.tally.wins, match.wins_needed),
    );
  const voted = lobby?.peers.some((it) => it.is_me && match.ending.includes(it.players[0].name));
  const mayEnd = isOwner() && lobby?.has_say && !match.finale && !voted;
  const end = () => w.ask("web.ask.end_match", () => send("command", { do: "end_match" }));
  return w.panel(
    "standings",
    [say("match.title"), h("small.faint", {}, say("match.after", { count: match.games }))],
    h("ol", {}, shown.map(line)),
    hidden > 0 && h("p.faint", {}, say("web.totals.more", { count: hidden })),
    h(
      ".row.wrap",
      {},
      !match.finale &&
        h("p.stakes", {}, say("web.match.next"), " ", match.stakes.map(sayNote).join(" ")),
      match.ending.length > 0 &&
        h("p.votes", {}, say("news.match.ends", { names: join(match.ending) })),
      mayEnd && w.button("link", say("web.match.end"), end),
      more,
    ),
  );
}

/** @param {MatchView | null} match */
export function finaleButton(match) {
  const open = () => update({ finaleOpen: true });
  return match?.finale && w.button("small.gold", [solid("crown"), say("web.match.finale")], open);
}

/** The lobby's first choice. @param {LobbyView} lobby @param {MatchView} match */
export function roomPanel({ same_room, has_say, practice }, { wins_needed }) {
  if (!isOwner() || !has_say) {
    const key = same_room ? "web.room.same" : "web.room.apart";
    return h(
      "section.panel.room.told",
      { "aria-label": say("web.room") },
      h(
        "p",
        {},
        h("b", {}, `${say(key)}. `),
        say(`${key}.text`),
        " ",
        h("b", {}, `${lengthInWords(wins_needed)}.`),
      ),
    );
  }
  /** @param {boolean} together @param {string} key @param {"shout" | "sound"} picture */
  const choice = (together, key, picture) =>
    h(
      "label.room-choice",
      {},
      h("input", {
        type: "radio",
        name: "room",
        checked: together === same_room,
        onchange: () => send("command", { do: "room", same_room: together }),
      }),
      icon(picture),
      h("span", {}, h("b", {}, say(key)), h("small", {}, say(`${key}.text`))),
    );
  /** @type {[string, string][]} */
  const lengths = [...new Set([...LENGTHS, wins_needed])].map((n) => [`${n}`, lengthInWords(n)]);
  /** @param {string} wins */
  const setLength = (wins) => send("command", { do: "match", wins: Number(wins) });
  return h(
    "section.panel.room",
    { "aria-label": say("web.room") },
    !practice &&
      h(
        ".room-choices",
        { role: "radiogroup", "aria-label": say("web.room") },
        choice(true, "web.room.same", "shout"),
        choice(false, "web.room.apart", "sound"),
      ),
    h(
      ".match-length",
      {},
      h("b", {}, say("match.title")),
      w.select(say("match.title"), lengths, `${wins_needed}`, setLength),
    ),
  );
}
