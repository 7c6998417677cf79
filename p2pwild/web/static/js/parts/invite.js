// Inviting guests: the QR code, and the owner's list of who may come in.

import { h } from "../dom.js";
import { send } from "../link.js";
import { state, update } from "../state.js";
import { say } from "../words.js";
import { icon } from "./icons.js";
import { actionButton, ask, button, select, warning } from "./widgets.js";

/** @param {GuestsView} party */
export function invitation(party) {
  const it = party.invitations[state.invitation] ?? party.invitations[0];
  if (!it) return warning(say("web.invite.no_address"));
  return h(
    ".invitation",
    {},
    h(
      "svg.qr",
      { viewBox: `0 0 ${it.qr_size} ${it.qr_size}`, role: "img", "aria-label": it.link },
      h("path", { d: it.qr_path }),
    ),
    h(
      "div",
      {},
      h("p", {}, say("web.invite.scan")),
      h("p.address", {}, it.address),
      h("p", {}, say("web.invite.code")),
      h("p.code", {}, `${party.code.slice(0, 3)} ${party.code.slice(3)}`),
    ),
  );
}

/** For a machine on several networks. @param {GuestsView} party */
export function addressChoice({ invitations }) {
  const label = say("web.invite.other_address");
  /** @type {[string, string][]} */
  const choices = invitations.map((it, index) => [String(index), it.address]);
  const choose = (/** @type {string} */ index) => update({ invitation: Number(index) });
  return (
    invitations.length > 1 &&
    h("p.row", {}, h("small", {}, label), select(label, choices, String(state.invitation), choose))
  );
}

/** @param {GuestListing} guest */
function guestRow({ number, name, player, dozing }) {
  /** @param {string} classes @param {string} key @param {"admit" | "dismiss"} action */
  const choice = (classes, key, action) =>
    actionButton(
      classes,
      say(key),
      { do: action, guest: number },
      {
        kind: "ask",
        "aria-label": `${say(key)}: ${name}`,
      },
    );
  return h(
    "li.row",
    { key: number, flags: { knocking: !player } },
    icon("phone"),
    h("bdi.grow", {}, name),
    player && dozing && h("span.tag", {}, say("web.seat.dozing")),
    !player && choice("small.gold", "web.invite.admit", "admit"),
    choice("small", player ? "web.remove" : "web.invite.refuse", "dismiss"),
  );
}

/** @param {GuestsView | null} party */
export function invitePanel(party) {
  if (!party) {
    return [
      h("p", {}, say("web.invite.about")),
      warning(say("web.invite.trust")),
      actionButton("gold", say("web.invite.on"), { do: "invite", on: true }, { kind: "ask" }),
    ];
  }
  const stop = () => send("ask", { do: "invite", on: false });
  const rows = (/** @type {boolean} */ admitted) =>
    party.guests.filter((guest) => Boolean(guest.player) === admitted).map(guestRow);
  return [
    h("ul.rows", { "aria-live": "polite" }, rows(false)),
    invitation(party),
    addressChoice(party),
    h("ul.rows", {}, rows(true)),
    party.guests.length === 0 && h("p.faint", {}, say("web.invite.nobody")),
    warning(say("web.invite.trust")),
    h(
      ".row",
      {},
      projectorLink(),
      button("small", say("web.invite.off"), () =>
        party.guests.length ? ask("web.ask.no_guests", stop) : stop(),
      ),
    ),
  ];
}

export function projectorLink() {
  const href = `/#watch=${state.welcome?.projector_key}`;
  return h(
    "a.button.small",
    { href, target: "_blank", rel: "noopener" },
    icon("screen"),
    say("web.projector.open"),
  );
}
