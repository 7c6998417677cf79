// What opens above a screen: the rules, the menu, the invitation, and questions.

import { h } from "../dom.js";
import { followLanguage, send } from "../link.js";
import { inputContext, loseCard } from "../moves.js";
import { currentView, isOwner, mySeat, state, update } from "../state.js";
import { changeSettings } from "../storage.js";
import { say } from "../words.js";
import { creatureRow, foodChain, token } from "./cards.js";
import { icon, solid } from "./icons.js";
import { invitePanel, projectorLink } from "./invite.js";
import { ask, button, iconButton, select, toggle } from "./widgets.js";

/** Each in its own language, so that whoever is lost in another can find it. */
const LANGUAGES = { en: "English", "pt-BR": "Português (Brasil)" };
const KEYS = { choose: "", call: "A S D F G", offer: "1–7", withdraw: "Esc", discard: "X" };

const close = () => update({ dialog: null });

export function dialog() {
  const open = state.dialog;
  if (open === null) return null;
  if (open === "rules") return modal("rules", say("rules.title"), rules());
  if (open === "menu") return modal("menu", say("web.menu"), menu());
  if (open === "invite") {
    return modal("invite", say("web.invite"), invitePanel(state.frame?.party ?? null));
  }
  const agree = () => {
    close();
    open.act();
  };
  return modal("question", open.title, [
    h("p", {}, open.text),
    h(".row", {}, button("plain", say("web.cancel"), close), button("red", open.yes, agree)),
  ]);
}

/** @param {string} name @param {string} title @param {Child} content */
function modal(name, title, content) {
  return h(
    `dialog.sheet.${name}`,
    {
      key: name,
      "aria-labelledby": "sheet-title",
      mounted: (/** @type {HTMLDialogElement} */ element) => element.showModal(),
      // The browser itself closes it on Escape. One that a redraw has removed may have a successor.
      onclose: (/** @type {{target: Node}} */ { target }) => {
        if (target.isConnected) close();
      },
      onclick: (/** @type {Event} */ { target, currentTarget }) => {
        if (target === currentTarget) close();
      },
    },
    h(
      ".sheet-body",
      {},
      h(
        "header.row",
        {},
        h("h2.grow", { id: "sheet-title" }, title),
        iconButton("close", say("web.close"), close),
      ),
      content,
    ),
  );
}

function rules() {
  /** @param {...string} keys */
  const lines = (...keys) => keys.map((key) => h("p", {}, say(`rules.${key}`)));
  /** @param {string} key @param {Creature} a @param {Child} sign @param {Creature} b */
  const outcome = (key, a, sign, b) =>
    h("li", {}, h("span.example", { "aria-hidden": true }, token(a), sign, token(b)), lines(key));
  return [
    h("p.lead", {}, say("rules.goal")),
    creatureRow(),
    h(".rules-chain", {}, foodChain(), h("div", {}, lines("chain", "call", "meet"))),
    h(
      "ul.outcomes",
      {},
      outcome("mate", "snerlep", solid("heart"), "snerlep"),
      outcome("eat", "megalotaur", icon("next"), "snerlep"),
      outcome("avoid", "wiffaloon", icon("close"), "snerlep"),
    ),
    lines("hunt", "discard", "sunset", "score", "mating_bonus", "objectives"),
    h("h3", {}, say("web.controls")),
    h(
      "ul.controls",
      {},
      Object.entries(KEYS).map(([move, keys]) =>
        h("li", {}, h("kbd", {}, keys || say("web.space")), say(`web.controls.${move}`)),
      ),
    ),
    h("p.faint", {}, say("rules.credit")),
  ];
}

function menu() {
  const { mute, sameRoom, holdToPeek } = state.settings;
  /** @param {string} language */
  const setLanguage = (language) => {
    changeSettings({ language });
    if (isOwner()) send("command", { do: "profile", language });
    else followLanguage();
  };
  return [
    toggle("web.menu.sound", !mute, (on) => changeSettings({ mute: !on })),
    toggle("web.menu.same_room", sameRoom, (on) => changeSettings({ sameRoom: on })),
    toggle("web.menu.peek", holdToPeek, (on) => changeSettings({ holdToPeek: on })),
    state.welcome?.role !== "projector" &&
      h(
        ".row",
        {},
        h("b.grow", {}, say("web.menu.language")),
        select(say("web.menu.language"), Object.entries(LANGUAGES), state.language, setLanguage),
      ),
    h(".row.wrap", {}, tableActions()),
  ];
}

/** @returns {Child[]} */
function tableActions() {
  const { frame } = state;
  if (!frame || frame.coach) return [];
  const view = currentView();
  const playing = mySeat(view) !== null && !frame.snapshot.game?.summary;
  const atTable = isOwner() && frame.snapshot.stage !== "home";
  const depart = () => ask("web.ask.depart", () => send("ask", { do: "depart" }));
  return [
    playing &&
      view?.phase === "playing" &&
      button("small", say("web.table.self_flip"), () =>
        loseCard("self_flip", inputContext(), true),
      ),
    atTable && [
      button("small", [icon("phone"), say("web.invite")], () => update({ dialog: "invite" })),
      projectorLink(),
      button("small.red", say("web.leave"), leaveTable),
    ],
    state.welcome?.role === "guest" && button("small.red", say("web.leave"), depart),
  ];
}

/** Asks first if a game is being played, since the peer's guests and bots leave it too. */
export function leaveTable() {
  const leave = () => send("command", { do: "leave" });
  if (mySeat(currentView()) && !state.frame?.snapshot.game?.summary) ask("web.ask.leave", leave);
  else {
    close();
    leave();
  }
}
