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
import { say } from "../words.js";

const CONFETTI = 24;

/** @param {Frame} frame @param {GameView} game @param {Summary} summary */
export function endScreen(frame, { view }, summary) {
  const { result, players } = summary;
  const projector = state.welcome?.role === "projector";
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
      h(".stack", {}, scorePanel(summary, frame.texts, view.me), !projector && totals),
      projector && totals,
      h(
        ".stack",
        {},
        projector && frame.party && h("section.panel", {}, invitation(frame.party)),
        !projector && betrayalPanel(summary),
        receiptPanel(summary, frame.texts),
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

/** @param {Frame} frame @param {View} view @param {Summary} summary */
function actions({ snapshot }, view, { record, result }) {
  const save = say("web.end.record");
  const owner = isOwner();
  return h(
    "footer.actions",
    {},
    record !== null &&
      w.button(
        "small",
        [icon("download"), h("span.long", {}, save)],
        () => download(result.game),
        w.named(save),
      ),
    h("p.grow", {}, !owner && say("web.end.guest", { name: snapshot.name })),
    owner && [
      w.orderButton("small", say("web.end.lobby"), { do: "lobby" }),
      w.orderButton("gold.big", say(view.me === null ? "web.end.deal_me_in" : "web.end.rematch"), {
        do: "rematch",
      }),
    ],
  );
}
