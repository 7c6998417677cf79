// The lobby's options and house rules. Any peer may change them, and all then agree again.

import { h } from "../dom.js";
import { explain, request, send } from "../link.js";
import { isOwner, state, update } from "../state.js";
import { say } from "../words.js";
import { button, fileButton, panel, problem, select, toggle } from "./widgets.js";

const DISCARD_PACES_S = [0, 2, 5, 10];

/** @param {Partial<Options>} changes */
function setOptions(changes) {
  const lobby = state.frame?.snapshot.lobby;
  if (!lobby) return;
  // Shown at once, and so that a second change made straight after builds on this one.
  lobby.options = { ...lobby.options, ...changes };
  update({ deckProblem: "" });
  send("command", { do: "options", options: lobby.options });
}

/** @param {File} file */
async function loadDeck(file) {
  try {
    setOptions({ deck: await (await request(`deck?language=${state.language}`, file)).json() });
  } catch (error) {
    update({ deckProblem: explain(error) });
  }
}

/** @param {Objective[]} deck */
function isBuiltIn(deck) {
  return JSON.stringify(deck) === JSON.stringify(state.welcome?.deck);
}

/** @param {Objective[]} deck */
function deckList(deck) {
  const builtIn = isBuiltIn(deck);
  /** @param {Objective} card @param {"name" | "text"} part */
  const text = (card, part) =>
    builtIn ? say(`objective.${card.name.toLowerCase().replaceAll(" ", "_")}.${part}`) : card[part];
  return h(
    "details.deck",
    {},
    h("summary", {}, say(builtIn ? "web.deck.built_in" : "web.deck.own", { count: deck.length })),
    h(
      "ul.notes",
      {},
      deck.map((card) =>
        h("li", {}, h("b", {}, `${text(card, "name")} +${card.points}`), " ", text(card, "text")),
      ),
    ),
  );
}

/** @param {LobbyView} lobby */
export function optionsPanel({ options, deck, has_say }) {
  const mine = isOwner() && has_say;
  const builtIn = state.welcome?.deck ?? [];
  /** @param {"mating_bonus" | "relaxed" | "spectators"} name */
  const flag = (name) =>
    toggle(`web.options.${name}`, options[name], mine ? (on) => setOptions({ [name]: on }) : null);
  /** @param {boolean} on */
  const useDeck = (on) => setOptions({ deck: on ? deck : [] });
  /** @type {[string, string][]} */
  const paces = [...new Set([...DISCARD_PACES_S, options.discard_pace_s])].map((seconds) => [
    String(seconds),
    say(seconds ? "web.options.every" : "web.options.any_time", { seconds }),
  ]);
  /** @param {string} seconds */
  const setPace = (seconds) => setOptions({ discard_pace_s: Number(seconds) });
  const pace = say("web.options.discard_pace");
  return panel(
    "options",
    say("web.options"),
    flag("mating_bonus"),
    toggle("web.options.objectives", options.deck.length > 0, mine ? useDeck : null),
    h(
      ".indent",
      {},
      options.deck.length > 0 && deckList(options.deck),
      mine && fileButton(say("web.deck.load"), ".toml,.txt", loadDeck),
      mine &&
        !isBuiltIn(deck) &&
        button("link", say("web.deck.use_built_in"), () => setOptions({ deck: builtIn })),
      problem(state.deckProblem),
    ),
    flag("spectators"),
    h("h3", {}, say("web.options.house")),
    flag("relaxed"),
    h(
      ".row",
      {},
      h("b.grow", {}, pace),
      select(pace, paces, String(options.discard_pace_s), mine ? setPace : null),
    ),
    h("p.faint", {}, say("web.options.honesty")),
  );
}
