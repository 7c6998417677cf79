// The pace of a reveal: the shared call, a beat, the flip, and then the punchline.
//
// The peer has the outcome long before that, and play goes on meanwhile. So whatever would give it
// away, such as a score, is drawn as it was before the meet until the punchline has been told.

import { update } from "./state.js";

/**
 * @typedef {keyof typeof STEP_MS} Step
 * @typedef {{meet: Meet | Met, step: Step, due: boolean, before: PageFrame | null}} Reveal
 *   `due` once its step has had its time; `before` is the last frame without its outcome.
 */

const STEP_MS = { beat: 1100, flip: 550, punchline: 1100, linger: 1400 };
const STEPS = /** @type {Step[]} */ (Object.keys(STEP_MS));
const MAX_AT_ONCE = 4; // as many as a table can have; a tab that slept skips the rest

/** By their meets' numbers, oldest first. @type {Map<number, Reveal>} */
const reveals = new Map();
/** @type {{after: Reveal[], act: () => void}[]} */
let waiting = [];

export function forgetReveals() {
  reveals.clear();
  waiting = [];
}

/** Take in the meets of a new frame. @param {PageFrame} before @param {View} old @param {View} view */
export function followMeets(before, old, view) {
  const meets = [...view.history.slice(old.history.length).slice(-MAX_AT_ONCE), ...view.meets];
  for (const [number, { meet }] of reveals) {
    // A lock is shown before it is final, so it can turn out to have lost a race.
    const stands = meets.some((it) => it.number === number && `${it.seats}` === `${meet.seats}`);
    if (!stands && !("outcome" in meet)) reveals.delete(number);
  }
  for (const meet of meets) {
    const known = reveals.get(meet.number);
    const reveal = known ?? { meet, step: "beat", due: false, before: null };
    Object.assign(reveal, { meet, before: "outcome" in meet ? before : null });
    reveals.set(meet.number, reveal);
    if (known) advance(reveal);
    else begin(reveal, "beat");
  }
}

/** A step's time counts from when it is drawn, so that a slow phone skips none.
 * @param {Reveal} reveal @param {Step} step */
function begin(reveal, step) {
  Object.assign(reveal, { step, due: false });
  const over = () => {
    reveal.due = true;
    advance(reveal);
  };
  const start = () => setTimeout(over, STEP_MS[step]);
  update();
  if (document.hidden) start();
  else requestAnimationFrame(start);
}

/** @param {Reveal} reveal */
function advance(reveal) {
  const { meet, step, due } = reveal;
  const lacking = (step === "beat" && !meet.cards) || (step === "flip" && !("outcome" in meet));
  if (!due || lacking || reveals.get(meet.number) !== reveal) return;
  const next = STEPS[STEPS.indexOf(step) + 1];
  if (next) begin(reveal, next);
  else reveals.delete(meet.number);
  const ready = waiting.filter(({ after }) => !after.some(isUntold));
  waiting = waiting.filter((it) => !ready.includes(it));
  for (const { act } of ready) act();
  update();
}

/** @param {Reveal} reveal */
function isUntold({ step }) {
  return step === "beat" || step === "flip";
}

/** Those whose outcome is known here, and is still being kept back. */
function secrets() {
  return [...reveals.values()].filter((it) => it.before && isUntold(it));
}

/** Act once a meet's punchline has been told or, with no meet, once all known ones have.
 * @param {() => void} act @param {number} [meet] */
export function afterPunchline(act, meet) {
  const after = secrets().filter((it) => meet === undefined || it.meet.number === meet);
  if (after.length) waiting.push({ after, act });
  else act();
}

/** The reveals that a stage with room for so many should show. One that lingers gives way.
 * @param {(meet: Meet | Met) => boolean} wanted @param {number} room */
export function onStage(wanted, room) {
  const all = [...reveals.values()].filter((it) => wanted(it.meet));
  const urgent = all.filter((it) => it.step !== "linger").slice(0, room);
  const spare = all.filter((it) => it.step === "linger").reverse();
  const shown = [...urgent, ...spare].slice(0, room);
  return all.filter((it) => shown.includes(it));
}

/** A frame, with all that would spoil a reveal put back as it was. @param {PageFrame} frame
 * @returns {PageFrame} */
export function unspoiled(frame) {
  const kept = secrets();
  const { snapshot, facts, coach } = frame;
  const { game } = snapshot;
  const first = kept[0]?.before;
  if (!first?.snapshot.game || !game || !facts) return frame;
  /** @param {number} seat */
  const before = (seat) => kept.find((it) => it.meet.seats.includes(seat))?.before ?? frame;
  const seats = game.view.seats.map((seat) => {
    const { score, den, shown, honest, meets } =
      before(seat.number).snapshot.game?.view.seats[seat.number] ?? seat;
    return { ...seat, score, den, shown, honest, meets };
  });
  const honesty = facts.honesty.map((now, seat) => before(seat).facts?.honesty[seat] ?? now);
  const view = { ...game.view, seats, watering_hole: first.snapshot.game.view.watering_hole };
  const { guessing } = game;
  const bluffs = guessing?.bluffs.map((now, seat) =>
    seats[seat].call ? now : (before(seat).snapshot.game?.guessing?.bluffs[seat] ?? null),
  );
  const shown = { ...game, view, guessing: guessing && bluffs ? { ...guessing, bluffs } : null };
  return {
    ...frame,
    facts: { ...facts, honesty },
    coach: coach && first.coach && { ...first.coach, card: null, sound: null, seat: null },
    snapshot: { ...snapshot, match: first.snapshot.match, game: shown },
  };
}
