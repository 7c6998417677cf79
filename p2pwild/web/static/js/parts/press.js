// Taps. A move is bound to what was on screen when the finger came down, not when it lifted.
// A browser sends no click while another finger is down, so a touch acts on its own events.

import { inputContext } from "../moves.js";
import { keepFocus } from "./widgets.js";

/** @typedef {import("../moves.js").InputContext} InputContext */

const CLICK_AFTER_TOUCH_MS = 700;
const LONG_PRESS_MS = 700;

/** @type {WeakMap<object, InputContext>} */
const began = new WeakMap();
const longPress = { timer: 0, done: false };
let touchedAt = -CLICK_AFTER_TOUCH_MS;

/** @param {PointerEvent & {currentTarget: Element}} event */
function liftedOnTarget({ currentTarget, clientX: x, clientY: y }) {
  const { left, right, top, bottom } = currentTarget.getBoundingClientRect();
  return left <= x && x <= right && top <= y && y <= bottom;
}

/** The properties of a button that makes a move, and perhaps does more while it is held.
 * @param {(seen: InputContext, byPointer: boolean) => void} move
 * @param {() => void} [down] @param {() => void} [up] */
export function press(move, down = () => {}, up = () => {}) {
  return {
    ...hold(down, up),
    /** @param {PointerEvent & {currentTarget: Element}} event */
    onpointerdown: ({ currentTarget, pointerType }) => {
      if (pointerType !== "touch") touchedAt = -CLICK_AFTER_TOUCH_MS;
      began.set(currentTarget, inputContext());
      down();
    },
    /** @param {PointerEvent & {currentTarget: Element}} event */
    onpointerup: (event) => {
      up();
      const seen = began.get(event.currentTarget);
      if (event.pointerType !== "touch") return;
      touchedAt = event.timeStamp;
      if (seen && liftedOnTarget(event)) move(seen, true);
    },
    /** @param {MouseEvent & {currentTarget: Element}} event */
    onclick: ({ currentTarget, detail, timeStamp }) => {
      // A keyboard's or a screen reader's click has no detail, and no pointer before it.
      if (detail === 0) move(inputContext(), false);
      else if (timeStamp - touchedAt > CLICK_AFTER_TOUCH_MS) {
        move(began.get(currentTarget) ?? inputContext(), true);
      }
    },
  };
}

/** The same, for a button that does something else instead if it is held, or right-clicked.
 * @param {(seen: InputContext) => void} move @param {() => void} instead */
export function pressOrHold(move, instead) {
  const down = () => {
    clearTimeout(longPress.timer);
    longPress.done = false;
    longPress.timer = setTimeout(held, LONG_PRESS_MS);
  };
  const held = () => {
    clearTimeout(longPress.timer);
    if (!longPress.done) instead();
    longPress.done = true;
  };
  return {
    ...press(
      (seen, byPointer) => (byPointer && longPress.done ? undefined : move(seen)),
      down,
      () => clearTimeout(longPress.timer),
    ),
    /** @param {Event} event */
    oncontextmenu: (event) => {
      event.preventDefault();
      held();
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
