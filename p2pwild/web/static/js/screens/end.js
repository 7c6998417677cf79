// The end of a game: who won and how, the best betrayal, the receipt, and the rematch.

import { h } from "../dom.js";
import { explain, request } from "../link.js";
import { portrait } from "../parts/cards.js";
import { leaveTable } from "../parts/dialogs.js";
import { icon, paint, solid } from "../parts/icons.js";
import { invitation } from "../parts/invite.js";
import { receiptPanel, scorePanel, totalsPanel, verdict } from "../parts/scores.js";
import { meetScene } from "../parts/stage.js";
import * as w from "../parts/widgets.js";
import { isOwner, state, toast } from "../state.js";
import { join, say } from "../words.js";
import { myMachine, rosterButton } from "./lobby.js";

const CONFETTI = 24;

/** @param {PageFrame} frame @param {GameView} game @param {Summary} summary */
export function endScreen(frame, { view }, summary) {
  const { result, players } = summary;
  const projector = state.welcome?.role === "projector";
  const betrayal = betrayalPanel(summary);
  const roomy = players.length <= 4; // under the scores, which are short
  const totals = players.some((it) => it.tally.games > 1) && totalsPanel(players);
  return w.screen(
    "end",
    w.topBar(isOwner() && w.iconButton("back", say("web.leave"), leaveTable)),
    result.winners.length > 0 && confetti(),
    h(
      ".hero",
      {},
      result.winners.length > 0 &&
        h(
          ".parade",
          { "aria-hidden": true },
          state.creatures.map((creature, n) =>
            h("span", { vars: { n } }, n === 2 && solid("crown"), portrait(creature)),
          ),
        ),
      w.heading(verdict(summary, view.me), "banner"),
      h("p.tagline", {}, say(`ending.${result.ending}.text`)),
    ),
    h(
      ".columns",
      {},
      h(
        ".stack",
        {},
        frame.scoreboard && scorePanel(summary, frame.scoreboard, view.me),
        !projector && [totals, roomy && betrayal],
      ),
      projector && totals,
      h(
        ".stack",
        {},
        projector && frame.party && h("section.panel", {}, invitation(frame.party)),
        !projector && !roomy && betrayal,
        receiptPanel(summary),
      ),
    ),
    !projector && actions(frame, view, summary),
  );
}

function confetti() {
  const pieces = Array.from({ length: CONFETTI }, (_, n) =>
    h("i", { vars: { ...paint(n % 8), x: (n * 37) % 100, n: (n * 7) % 12 } }),
  );
  return h(".confetti", {}, pieces);
}

/** @param {Summary} summary */
function betrayalPanel({ betrayal, players }) {
  if (!betrayal || betrayal.taker === null) return null;
  const side = betrayal.seats.indexOf(betrayal.taker);
  const caption = say("web.end.betrayal.text", {
    name: players[betrayal.taker].name,
    other: players[betrayal.seats[1 - side]].name,
    call: say(`call.${betrayal.call}`),
    card: say(`creature.${betrayal.cards[side] ?? "unknown"}`),
    other_card: say(`creature.${betrayal.cards[1 - side] ?? "unknown"}`),
  });
  return w.panel(
    "betrayal",
    say("web.end.betrayal"),
    h(".stage", {}, meetScene(betrayal, players, null, caption)),
  );
}

/** @param {string} game */
async function download(game) {
  try {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(await (await request("record")).blob());
    link.download = `p2pwild-${game.slice(0, 12)}.jsonl`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  } catch (error) {
    toast(explain(error));
  }
}

/** A rematch agrees to whoever is on the roster now, so say who is new there.
 * @param {LobbyView | null} lobby @param {Player[]} players */
function newcomers(lobby, players) {
  const others = lobby?.peers.filter((peer) => peer.place === "seated" && !peer.is_me) ?? [];
  const names = others
    .flatMap((peer) => peer.players)
    .map((it) => it.name)
    .filter((name) => !players.some((it) => it.name === name));
  return (
    names.length > 0 &&
    h("p.newcomers", { role: "status" }, say("web.end.newcomers", { names: join(names) }))
  );
}

/** @param {PageFrame} frame @param {View} view @param {Summary} summary */
function actions({ snapshot: { name, lobby } }, view, { record, result, players }) {
  const save = say("web.end.record");
  const owner = isOwner();
  const mine = myMachine(lobby);
  const again = say(view.me === null ? "web.end.deal_me_in" : "web.end.rematch");
  return h(
    "footer.actions",
    {},
    owner && newcomers(lobby, players),
    record !== null &&
      w.button(
        "small",
        [icon("download"), h("span.long", {}, save)],
        () => download(result.game),
        w.named(save),
      ),
    h("p.grow", {}, !owner && say("web.end.guest", { name })),
    owner && [
      w.actionButton("small", say("web.end.lobby"), { do: "lobby" }),
      mine?.left_off_by_me
        ? rosterButton("gold", mine)
        : w.actionButton("gold.big", again, { do: "rematch" }),
    ],
  );
}
