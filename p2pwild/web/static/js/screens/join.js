// The screens of somebody who is not in yet: a guest at the door, a page without its key, and
// whoever has found an unfinished game that may not be theirs.

import { h } from "../dom.js";
import { isProjectorAddress, knock } from "../link.js";
import { appsPanel } from "../parts/apps.js";
import { portrait } from "../parts/cards.js";
import * as w from "../parts/widgets.js";
import { isOwner, state, update } from "../state.js";
import { join, say } from "../words.js";
import { hero, lessonButton, nameField } from "./home.js";

export function joinScreen() {
  const { code, colour, problem, busy } = state.joinForm;
  return w.screen(
    "door",
    // Pictures come from the laptop, which serves none once its guests are off.
    [w.topBar(), state.doorClosed ? h(".hero", {}, w.heading("p2pwild", "banner")) : hero()],
    w.panel(
      "narrow",
      say("web.door"),
      w.form(
        "door-form",
        (value) => knock(value("name"), value("code")),
        nameField(state.settings.name, { required: true }),
        w.warning(say("web.door.trust")),
        w.colourPicker(colour, (chosen) =>
          update({ joinForm: { ...state.joinForm, colour: chosen } }),
        ),
        w.field(say("web.door.code"), {
          name: "code",
          value: code,
          required: true,
          maxlength: 20,
          autocapitalize: "characters",
        }),
        w.problem(problem),
      ),
    ),
    h(
      "footer.actions",
      {},
      h("button.button.gold.big", { form: "door-form", disabled: busy }, say("web.door.knock")),
    ),
  );
}

/** @param {string} key @param {Record<string, string>} names for its blanks */
export function waitingScreen(key, names) {
  const admitted = state.frame !== null && !isOwner();
  return w.screen(
    "waiting",
    [w.topBar(), hero()],
    w.panel(
      "narrow",
      say(key),
      h("p.searching", { role: "status" }, say(`${key}.text`, names)),
      lessonButton(),
      admitted && appsPanel(),
    ),
  );
}

/** @param {string} title @param {...Child} children */
function notice(title, ...children) {
  return w.screen(
    "locked",
    [w.topBar(), h(".hero", {}, w.heading(title, "banner"), portrait("megalotaur"))],
    h("section.panel.narrow", {}, ...children),
  );
}

export function quitScreen() {
  return notice(say("web.quit.done"), h("p", {}, say("web.quit.done.text")));
}

/** A projector must never send anybody to the owner's address, which shows their hand. */
export function lockedScreen() {
  const key = isProjectorAddress() ? "web.locked.projector" : "web.locked";
  return notice(say(key), h("p", {}, say(`${key}.text`)));
}

/** @param {SeatClaim} claim */
export function claimScreen({ seats, table, others, machine }) {
  const names = {
    seats: join(seats),
    others: join(others),
    table: table || say("web.lobby.practice"),
  };
  return notice(
    say("claim.title"),
    h(
      "p",
      {},
      say("claim.text", names),
      " ",
      machine === null ? say("claim.other_command") : say("claim.other_machine", { machine }),
    ),
    h(
      ".row.wrap",
      {},
      w.actionButton("gold", say("claim.mine"), { do: "claim_seat", mine: true }),
      w.actionButton("plain", say("claim.not_mine"), { do: "claim_seat", mine: false }),
    ),
  );
}
