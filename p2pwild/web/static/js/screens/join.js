// The screens of somebody who is not in yet: a guest asking to join, or a page without its key.

import { h } from "../dom.js";
import { knock } from "../link.js";
import { portrait } from "../parts/cards.js";
import * as w from "../parts/widgets.js";
import { isOwner, state, update } from "../state.js";
import { say } from "../words.js";
import { hero, lessonButton, nameField } from "./home.js";

export function joinScreen() {
  const { code, colour, problem, busy } = state.joinForm;
  return w.screen(
    "door",
    w.topBar(),
    hero(),
    w.panel(
      "narrow",
      say("web.door"),
      w.form(
        "stack",
        (value) => knock(value("name"), value("code")),
        nameField(state.settings.name, { required: true }),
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
        w.warning(say("web.door.trust")),
        w.problem(problem),
        h("button.button.gold.big", { disabled: busy }, say("web.door.knock")),
      ),
    ),
  );
}

/** @param {string} key @param {string} name of the player whose laptop this is */
export function waitingScreen(key, name) {
  const admitted = state.frame !== null && !isOwner();
  return w.screen(
    "waiting",
    w.topBar(),
    hero(),
    w.panel(
      "narrow",
      say(key, { name }),
      h("p.searching", { role: "status" }, say(`${key}.text`, { name })),
      admitted && lessonButton(),
    ),
  );
}

export function lockedScreen() {
  return w.screen(
    "locked",
    w.topBar(),
    h(".hero", {}, w.heading(say("web.locked"), "banner"), portrait("megalotaur")),
    h("section.panel.narrow", {}, h("p", {}, say("web.locked.text"))),
  );
}
