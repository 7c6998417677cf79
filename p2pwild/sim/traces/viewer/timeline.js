// A game has both milliseconds of flight and seconds of waiting. To show both, the page spaces its
// moments evenly, whatever their times.

/** Owns the moments at which a step is taken, or its last message arrives. */
export class Timeline {
  /** @param {import("./story.js").Story} story */
  constructor({ steps, flights }) {
    const arrivals = steps.map((step) => step.ms);
    for (const [step, , , , arrives] of flights) {
      if (step >= 0) arrivals[step] = Math.max(arrivals[step], arrives);
    }
    const times = new Set([...steps.map((step) => step.ms), ...arrivals]);
    this.moments = [...times].sort((a, b) => a - b);
  }

  /** A time's place among the moments, which may lie between two. @param {number} ms */
  placeOf(ms) {
    let [low, high] = [0, this.moments.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.moments[middle] <= ms) low = middle;
      else high = middle - 1;
    }
    const [before, after = Infinity] = this.moments.slice(low, low + 2);
    return low + Math.max(0, ms - before) / (after - before);
  }

  /** @param {number} place */
  timeAt(place) {
    const [before, after = before] = this.moments.slice(Math.floor(place), Math.floor(place) + 2);
    return before + (place % 1) * (after - before);
  }
}
