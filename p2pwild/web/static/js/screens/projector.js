// The projector between games: the invitation, large, and who has come.

import { h } from "../dom.js";
import { addressChoice, invitation } from "../parts/invite.js";
import { roster, seatCount } from "../parts/roster.js";
import { totalsPanel } from "../parts/scores.js";
import * as w from "../parts/widgets.js";
import { say } from "../words.js";
import { hero } from "./home.js";

/** @param {PageFrame} frame */
export function projectorLobby({ party, snapshot: { lobby, evening } }) {
  return w.screen(
    "foyer",
    w.topBar(),
    hero(),
    h(
      ".columns",
      {},
      w.panel(
        "welcome",
        say("web.projector.join"),
        party
          ? [
              invitation(party),
              addressChoice(party),
              h("p.faint", {}, say("web.invite.mobile_data")),
            ]
          : h("p", {}, say("web.projector.closed")),
      ),
      lobby && [
        w.panel("roster", [h("bdi", {}, lobby.table), seatCount(lobby)], roster(lobby, null)),
        totalsPanel(evening.totals),
      ],
    ),
  );
}
