// Moves through the story: by steps, by jumps, or by playing.

/** @import { Cursor, StoryStep } from "./story.js" */
/** @import { Timeline } from "./timeline.js" */

const GLIDE_MS = 350; // of real time, for the messages to travel when a step is taken by hand

/** Owns the cursor. While it travels to another step, only its time changes. */
export class Player {
  /** @param {StoryStep[]} steps @param {Timeline} timeline @param {() => void} changed */
  constructor(steps, timeline, changed) {
    this.timeline = timeline;
    this.steps = steps;
    this.changed = changed;
    /** @type {Cursor} */
    this.cursor = { step: 0, ms: steps[0].ms };
    this.level = 2;
    this.stepsPerSecond = 1;
    this.playing = false;
    this.target = 0;
    this.frame = 0;
  }

  /** The nearest step that passes a test, in a direction.
   * @param {1 | -1} direction @param {(step: StoryStep) => boolean} test */
  find(direction, test = (step) => step.level <= this.level) {
    const from = this.playing ? this.cursor.step : this.target;
    for (let n = from + direction; n >= 0 && n < this.steps.length; n += direction) {
      if (test(this.steps[n])) return n;
    }
    return undefined;
  }

  /** Stop playing, and stand at a step. @param {number | undefined} step */
  go(step) {
    this.playing = false;
    this.land(Math.max(0, Math.min(this.steps.length - 1, step ?? this.cursor.step)));
  }

  forward() {
    const next = this.find(1);
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    if (next === undefined || still || this.steps[next].ms === this.cursor.ms) return this.go(next);
    this.go(this.playing ? this.cursor.step : this.target);
    this.travel(next, GLIDE_MS);
  }

  /** Pausing keeps the time, so that messages stay where they are. */
  toggle() {
    if (this.playing) {
      cancelAnimationFrame(this.frame);
      [this.playing, this.target] = [false, this.cursor.step];
      return this.changed();
    }
    if (this.find(1) === undefined) this.go(0);
    this.playing = true;
    this.playOn();
  }

  playOn() {
    const next = this.find(1);
    if (next === undefined) return this.go(undefined);
    this.travel(next, 1000 / this.stepsPerSecond);
  }

  /** @param {number} step */
  land(step) {
    cancelAnimationFrame(this.frame);
    this.target = step;
    this.cursor = { step, ms: this.steps[step].ms };
    this.changed();
  }

  /** @param {number} step @param {number} realMs */
  travel(step, realMs) {
    const [from, to] = [this.cursor.ms, this.steps[step].ms].map((ms) => this.timeline.placeOf(ms));
    const began = performance.now();
    const tick = () => {
      const share = (performance.now() - began) / realMs;
      if (share >= 1) {
        this.land(step);
        if (this.playing) this.playOn();
        return;
      }
      this.cursor = {
        step: this.cursor.step,
        ms: this.timeline.timeAt(from + share * (to - from)),
      };
      if (to !== from) this.changed();
      this.frame = requestAnimationFrame(tick);
    };
    cancelAnimationFrame(this.frame);
    this.target = step;
    this.frame = requestAnimationFrame(tick);
    this.changed();
  }
}
