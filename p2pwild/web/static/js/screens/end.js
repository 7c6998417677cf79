// The end of a game: who won and how, the best betrayal, the receipt, and the rematch.

import { h } from "../dom.js";
import { explain, request } from "../link.js";
import { portrait } from "../parts/cards.js";
import { leaveTable } from "../parts/dialogs.js";
import { icon, paint, solid } from "../parts/icons.js";
import { invitation } from "../parts/invite.js";
import { newsPanel, prospectLine } from "../parts/prospect.js";
import { sitButton } from "../parts/roster.js";
import { receiptPanel, scorePanel, totalsPanel, verdict } from "../parts/scores.js";
import { meetScene } from "../parts/stage.js";
import * as w from "../parts/widgets.js";
import { isOwner, state, toast } from "../state.js";
import { say, sayNote } from "../words.js";

const CONFETTI = 24;

/** @param {PageFrame} frame @param {GameView} game @param {Summary} summary */
export function endScreen(frame, { view }, summary) {
  const { result, players } = summary;
  const projector = state.welcome?.role === "projector";
  const betrayal = betrayalPanel(summary);
  const roomy = players.length <= 4; // under the scores, which are short
  const { evening, lobby } = frame.snapshot;
  const more = evening.totals.some(({ player }) => player.tally.games > 1);
  const totals = (more || evening.totals.length > players.length) && totalsPanel(evening.totals);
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
        !projector && lobby && lobby.news_told > state.newsBeforeGame && newsPanel(lobby),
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

/** @param {PageFrame} frame @param {View} view @param {Summary} summary */
function actions({ player, snapshot: { prospect } }, view, { record, result }) {
  if (!prospect || player === null) return null;
  const save = say("web.end.record");
  const newcomer = view.me === null && prospect.place === "seated";
  const again = say(newcomer ? "web.end.deal_me_in" : "web.end.rematch");
  return h(
    "footer.actions",
    {},
    prospect.changes.length > 0 &&
      h("p.newcomers", { role: "status" }, prospect.changes.map(sayNote).join(" ")),
    record !== null &&
      w.button(
        "small",
        [icon("download"), h("span.long", {}, save)],
        () => download(result.game),
        w.named(save),
      ),
    prospectLine(prospect, !prospect.may_agree),
    isOwner() && w.actionButton("small", say("web.end.lobby"), { do: "lobby" }),
    prospect.may_agree
      ? w.actionButton("gold.big", again, { do: "rematch" })
      : prospect.place === "watching" && sitButton("gold", player, "watching"),
  );
}
