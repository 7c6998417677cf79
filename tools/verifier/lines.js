// Takes a record's file apart into numbered lines, however it was saved.

const MAX_LINE_LENGTH = 2 ** 22;
const FENCE = /^```[a-z]*$/;

/** The specification's spacing. `trim` differs: it leaves U+001C to U+001F, and U+0085. */
const SPACING = new Set(
  "\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007" +
    "\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000\ufeff",
);

/**
 * @typedef {object} Line
 * @property {number} number
 * @property {string} text With no spacing at either end.
 * @property {boolean} blank
 * @property {boolean} overLimit If so, the text may be only the line's start, and no more are read.
 */

/** @param {string} text */
function strip(text) {
  let [start, end] = [0, text.length];
  while (start < end && SPACING.has(text[start])) start += 1;
  while (start < end && SPACING.has(text[end - 1])) end -= 1;
  return text.slice(start, end);
}

/** @param {Buffer} start */
function encodingOf([first, second]) {
  if (second === 0 || (first === 0xff && second === 0xfe)) return "utf-16le";
  if (first === 0 || (first === 0xfe && second === 0xff)) return "utf-16be";
  return "utf-8";
}

/**
 * Bytes that do not decode become U+FFFD, and so spoil only their own line.
 * @param {Iterable<Buffer>} chunks
 */
function* decoded(chunks) {
  let decoder;
  let waiting = Buffer.alloc(0);
  for (const chunk of chunks) {
    waiting = Buffer.concat([waiting, chunk]);
    if (!decoder && waiting.length < 2) continue;
    decoder ??= new TextDecoder(encodingOf(waiting));
    yield decoder.decode(waiting, { stream: true });
    waiting = Buffer.alloc(0);
  }
  yield (decoder ?? new TextDecoder()).decode(waiting);
}

/**
 * The text in pieces, each with whether a line ends after it.
 * @param {Iterable<string>} texts
 * @returns {Generator<[piece: string, ended: boolean]>}
 */
function* pieces(texts) {
  let afterReturn = false;
  for (const text of texts) {
    const parts = (afterReturn ? text.replace(/^\n/, "") : text).split(/\r\n?|\n/);
    if (text) afterReturn = text.endsWith("\r");
    for (const [index, part] of parts.entries()) yield [part, index < parts.length - 1];
  }
}

/** @param {string} text */
const codePoints = (text) => text.replace(/[\udc00-\udfff]/g, "").length;

/**
 * @param {number} number
 * @param {string} raw
 * @returns {Line}
 */
function line(number, raw, overLimit = false) {
  const text = strip(raw);
  return { number, text, blank: !overLimit && (!text || FENCE.test(text)), overLimit };
}

/**
 * @param {Iterable<Buffer>} chunks
 * @returns {Generator<Line, void>}
 */
export function* readLines(chunks) {
  let [number, raw, lineLength] = [1, "", 0];
  for (const [piece, ended] of pieces(decoded(chunks))) {
    raw += piece;
    lineLength += codePoints(piece) + Number(ended);
    if (lineLength > MAX_LINE_LENGTH) {
      yield line(number, raw, true);
      return;
    }
    if (!ended) continue;
    yield line(number++, raw);
    [raw, lineLength] = ["", 0];
  }
  if (raw) yield line(number, raw);
}
