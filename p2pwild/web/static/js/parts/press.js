// Binds a tap to what was on screen when the finger came down, not when it lifted.

import { inputContext } from "../moves.js";
import { keepFocus } from "./widgets.js";

/** @type {WeakMap<object, import("../moves.js").InputContext>} */
const began = new WeakMap();

/** The properties of a button that makes a move.
 * @param {(seen: import("../moves.js").InputContext) => void} move */
export function press(move) {
  return {
    type: "button",
    onmousedown: keepFocus,
    /** @param {Event} event */
    onpointerdown: ({ currentTarget }) => currentTarget && began.set(currentTarget, inputContext()),
    /** @param {MouseEvent} event */
    onclick: ({ currentTarget, detail }) => {
      // A keyboard's or a screen reader's click has no detail, and no pointer before it.
      move((detail > 0 && currentTarget && began.get(currentTarget)) || inputContext());
    },
  };
}

/** The properties of a button that acts for as long as it is held.
 * @param {() => void} down @param {() => void} up */
export function hold(down, up) {
  return {
    type: "button",
    onmousedown: keepFocus,
    oncontextmenu: keepFocus,
    onpointerdown: down,
    onpointerup: up,
    onpointerleave: up,
    onpointercancel: up,
  };
}
