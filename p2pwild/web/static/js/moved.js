// Guests whose pages point at an address that this laptop no longer has. A phone cannot learn the
// new one, so its guest must scan again. The owner's browser remembers where each guest came in.

import { state, toast } from "./state.js";
import { recall, remember } from "./storage.js";
import { join, say } from "./words.js";

/** Addresses, by player. */
const cameBy = new URLSearchParams(recall("guests") ?? "");

/** The invitation that is on screen. @param {GuestsView} party */
export function shownInvitation({ invitations }) {
  return invitations[state.invitation] ?? invitations.at(0);
}

/** @param {GuestsView | null | undefined} party */
export function strandedNames(party) {
  if (!party?.invitations.length) return []; // with no network, the old address may yet return
  const isLost = (/** @type {string | null} */ address) =>
    address && !party.invitations.some((it) => it.address === address);
  return party.guests
    .filter(({ player, dozing }) => player && dozing && isLost(cameBy.get(player)))
    .map((guest) => guest.name);
}

/** @param {string[]} stranded */
export function scanAgain(stranded) {
  return say("web.invite.moved.text", { names: join(stranded) });
}

/** @param {GuestsView | null | undefined} before @param {GuestsView | null} party */
export function followGuests(before, party) {
  const address = party && shownInvitation(party)?.address;
  if (!party || !address) return;
  for (const { player, dozing } of party.guests) {
    const woke = before && !before.guests.some((it) => it.player === player && !it.dozing);
    if (!player || dozing || !woke) continue;
    cameBy.set(player, address);
    const here = [...cameBy].filter(([id]) => party.guests.some((it) => it.player === id));
    remember("guests", String(new URLSearchParams(here)));
  }
  if (strandedNames(party).length && !strandedNames(before).length) toast(say("web.invite.moved"));
}
