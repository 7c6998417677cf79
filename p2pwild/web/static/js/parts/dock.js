// The player's own corner: score and Objective, the hand, and the five sounds.
// With hold-to-peek on, nothing here that depends on a secret is in the page unless peeking.

import { h } from "../dom.js";
import { SOUND_KEYS } from "../keys.js";
import * as moves from "../moves.js";
import { secondsUntil, state } from "../state.js";
import { say } from "../words.js";
import { cardBack, cardFace, portrait, token } from "./cards.js";
import { icon, paint } from "./icons.js";
import { playerName } from "./names.js";
import { hold, press } from "./press.js";
import { stats, statsInWords } from "./tiles.js";
import { spoken } from "./widgets.js";

/** @param {PageFrame} frame @param {View} view @param {Seat} seat */
export function dock(frame, view, seat) {
  return h(
    "section.dock",
    { "aria-label": say("web.table.you"), vars: paint(seat.player.colour) },
    corner(frame, view, seat),
    h(
      ".hand",
      {
        role: "group",
        "aria-label": say("term.hand"),
        "data-limit": view.seats.length <= 3 ? 3 : 2,
      },
      h(
        ".held-cards",
        {},
        view.hand.map((card, index) => heldCard(frame, view, seat, card, index)),
      ),
      h(".tools", {}, state.settings.holdToPeek && peekButton(), bin(view, seat)),
    ),
    sounds(frame, view, seat),
  );
}

/** @param {PageFrame} frame @param {View} view @param {Seat} seat */
function corner(frame, view, seat) {
  const { objective } = frame;
  const spoiled = frame.facts?.spoiled;
  return h(
    ".corner",
    {},
    h(
      ".corner-head",
      {},
      playerName(seat.player),
      h("span.stats", { role: "img", "aria-label": statsInWords(seat) }, stats(seat)),
    ),
    h(
      ".den",
      { role: "group", "aria-label": say("term.den") },
      seat.den.length
        ? seat.den.map((trophy) => h("span", {}, token(trophy.creature)))
        : h("small", {}, say("web.table.empty_den")),
    ),
    objective &&
      h(
        "p.objective",
        { flags: { spoiled }, tabindex: 0 },
        icon("target"),
        moves.secretsHidden()
          ? h("span", {}, say("term.objective"))
          : h(
              "span",
              {},
              h("b", {}, `${objective[0]} +${view.objective?.points}`),
              " ",
              objective[1],
            ),
      ),
  );
}

/** @param {PageFrame} frame @param {View} view @param {Seat} seat @param {Card} card
 * @param {number} index */
function heldCard(frame, view, seat, card, index) {
  const hidden = moves.secretsHidden();
  const name = hidden
    ? say("web.table.card", { number: index + 1 })
    : say(`creature.${card.creature}`);
  const sound = view.called === card.id && seat.call?.sound;
  const calling = sound && say("web.table.called", { sound: say(`call.${sound}`) });
  return h(
    "button.held-card",
    {
      ...press(
        (_, byPointer) => moves.tapCard(card.id, byPointer),
        () => moves.peek(true),
        () => moves.peek(false),
      ),
      key: card.id,
      "aria-pressed": card.id === state.chosen,
      flags: { coached: frame.coach?.card === card.id && card.id !== state.chosen },
    },
    spoken(
      calling ? `${name}, ${calling}` : name,
      hidden ? cardBack(seat.player.colour) : cardFace(card.creature),
      sound && h("span.called", {}, say(`call.${sound}`), icon("close")),
    ),
  );
}

function peekButton() {
  const props = hold(
    () => moves.peek(true),
    () => moves.peek(false),
  );
  /** Whoever cannot hold a button down gets a switch. @param {MouseEvent} event */
  const onclick = (event) => event.detail === 0 && moves.peek(!state.peeking);
  return h(
    "button.button.round.tool",
    { ...props, title: say("web.table.peek"), onclick, "aria-pressed": state.peeking },
    spoken(say("web.table.peek"), icon("eye"), h("kbd", {}, "P")),
  );
}

/** @param {View} view @param {Seat} seat */
function bin(view, seat) {
  const wait = Math.ceil(secondsUntil(view.may_discard_at));
  /** Whoever cannot hold a button down is asked instead. @param {MouseEvent} event */
  const onclick = (event) =>
    event.detail === 0 && moves.loseCard("discard", moves.inputContext(), true);
  return h(
    "button.button.round.tool.bin",
    {
      ...(moves.isOutOfPlay(seat)
        ? { disabled: true }
        : hold(moves.pressDiscard, moves.releaseDiscard)),
      title: say("web.table.hold_to_discard"),
      onclick,
      vars: { hold: `${moves.HOLD_MS}ms` },
      flags: { filling: state.discardHeld, pending: state.pending?.on === "discard" },
    },
    spoken(
      say("web.table.discard"),
      wait > 0 && view.phase === "playing" ? h("b", {}, wait) : icon("bin"),
      h("kbd", {}, "X"),
    ),
  );
}

/** @param {PageFrame} frame @param {View} view @param {Seat} seat */
function sounds(frame, view, seat) {
  const chosen = view.hand.find((card) => card.id === state.chosen);
  const hints = chosen && !moves.secretsHidden() ? frame.hints[chosen.creature] : undefined;
  const out = moves.isOutOfPlay(seat);
  const paused = frame.snapshot.game?.paused_by !== null;
  const closed = out || paused || view.phase !== "playing" || secondsUntil(view.may_call_at) > 0;
  const warmingUp = state.creatures[frame.snapshot.game?.warm_up.findIndex(secondsUntil) ?? -1];
  return h(
    ".sounds",
    { role: "group", "aria-label": say("web.table.sounds") },
    state.creatures.map((sound, index) => {
      const hint = hints?.[sound];
      return h(
        `button.sound.${sound}`,
        {
          ...(out ? { disabled: true } : press((seen) => moves.call(sound, seen))),
          title: hint?.text,
          "aria-keyshortcuts": SOUND_KEYS[index],
          "aria-pressed": seat.call?.sound === sound,
          flags: {
            closed,
            warming: sound === warmingUp,
            pending: state.pending?.on === `sound ${sound}`,
            coached: frame.coach?.sound === sound && frame.coach.card === state.chosen,
          },
        },
        spoken(
          say(`sound.${sound}`),
          h("kbd", {}, SOUND_KEYS[index].toUpperCase()),
          portrait(sound),
          h("b.long", {}, say(`sound.${sound}`)),
          h("b.short", {}, say(`call.${sound}`)),
          h("small.hint", {}, hint?.label),
        ),
      );
    }),
  );
}
