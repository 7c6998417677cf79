// What a person typed, such as a name, inside other text. It is wrapped in Unicode's direction
// isolates, which no name can hold, so that a right-to-left name moves nothing beside it. A canvas
// obeys them as they are. In the page they become elements, which a browser does not translate.

const LEFT_TO_RIGHT = "\u2066";
const OWN_DIRECTION = "\u2068";
const END = "\u2069";
const WRAPPED = /([\u2066\u2068][^\u2069]*)\u2069/;

/** A title such as "{name}'s table" runs from the left, whatever its name does.
 * @param {string} typed */
export function directionOf(typed) {
  return /[a-z]/i.test(typed) ? "ltr" : "auto";
}

/** @param {string} typed */
export function verbatim(typed) {
  if (!typed || typed.includes(END)) return typed;
  return `${directionOf(typed) === "ltr" ? LEFT_TO_RIGHT : OWN_DIRECTION}${typed}${END}`;
}

/** For a sentence that the peer has put together. @param {string} text @param {Player[]} players */
export function withNames(text, players) {
  const names = players
    .map(({ name }) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"))
    .sort((a, b) => b.length - a.length);
  const whole = new RegExp(`(?<![\\p{L}\\p{N}])(?:${names.join("|")})(?![\\p{L}\\p{N}])`, "gu");
  return text.replace(whole, verbatim);
}

/** Every second piece was typed. @param {string} text */
export function pieces(text) {
  return text.split(WRAPPED).map(unwrapped);
}

/** @param {string} text */
export function unwrapped(text) {
  return text.replace(/[\u2066-\u2069]/g, "");
}
