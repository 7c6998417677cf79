// Checks values against protocol/schema.json, and reads the JSON of record lines and bodies.

/** @import { Body, RecordLine } from "./types.js" */

import { readFileSync } from "node:fs";
import { bytes, canonical } from "./encoding.js";

/**
 * The keywords that the schema uses.
 * @typedef {{$ref?: string, anyOf?: Shape[], enum?: unknown[], type?: string, minimum?: number,
 *   maximum?: number, exclusiveMaximum?: number, minLength?: number, maxLength?: number,
 *   pattern?: string, contentEncoding?: string, minItems?: number, maxItems?: number,
 *   items?: Shape | false, prefixItems?: Shape[], properties?: Record<string, Shape>,
 *   additionalProperties?: Shape | false, maxProperties?: number, title?: string,
 *   default?: unknown}} Shape
 */

/** @type {{roots: Record<string, Shape>, $defs: Record<string, Shape>}} */
const SCHEMA = JSON.parse(
  readFileSync(new URL("../../protocol/schema.json", import.meta.url), "utf8"),
);

/** The schema gives only an encoding's length, which three sizes of value share. */
const DECODED_SIZE = new Map([
  [24, 16],
  [44, 32],
  [88, 64],
  [256, 192],
]);

const OPTIONAL_FIELD = new Map([
  ["Options", "more"],
  ["Charter", "match"],
]);

/** @param {number} number */
const within = (number, least = -Infinity, most = Infinity) => least <= number && number <= most;

/**
 * @param {string} text
 * @param {Shape} shape
 */
function stringFits(text, shape) {
  if (shape.contentEncoding) {
    const data = bytes(text);
    const sized = shape.minLength
      ? data.length === DECODED_SIZE.get(shape.minLength)
      : within(text.length, 0, shape.maxLength);
    return sized && data.toString("base64") === text;
  }
  return (
    !/\p{Surrogate}/u.test(text) &&
    within([...text].length, shape.minLength, shape.maxLength) &&
    new RegExp(shape.pattern ?? "").test(text)
  );
}

/** @param {string} name Of a type in the schema. */
export const defaultsOf = (name) =>
  Object.fromEntries(
    Object.entries(SCHEMA.$defs[name].properties ?? {})
      .filter(([, shape]) => "default" in shape)
      .map(([key, shape]) => [key, shape.default]),
  );

const PRESENCE_DEFAULTS = defaultsOf("Presence");

/**
 * @param {object} presence As it is sent.
 * @returns {any}
 */
export const withDefaults = (presence) => ({ ...PRESENCE_DEFAULTS, ...presence });

/** @param {object} presence */
export const withoutDefaults = (presence) =>
  Object.fromEntries(
    Object.entries(presence).filter(([k, v]) => canonical(v) !== canonical(PRESENCE_DEFAULTS[k])),
  );

/** @param {string} text */
export const isFrame = (text) => fits(parse(text), SCHEMA.roots.Frame);

/**
 * @param {object} value
 * @param {Shape} shape
 */
function objectFits(value, { properties, additionalProperties, maxProperties, title }) {
  const sparse = title === "Presence";
  const fields = Object.entries(sparse ? { ...defaultsOf(title), ...value } : value);
  if (!properties) {
    return (
      within(fields.length, 0, maxProperties) &&
      fields.every(([, item]) => fits(item, additionalProperties))
    );
  }
  const optional = OPTIONAL_FIELD.get(title ?? "");
  const expected = Object.keys(properties).filter((key) => key !== optional || key in value);
  return (
    fields.length === expected.length &&
    fields.every(([key, item]) => expected.includes(key) && fits(item, properties[key]))
  );
}

/**
 * @param {unknown} value
 * @param {Shape | false | undefined} shape
 * @returns {boolean}
 */
function fits(value, shape) {
  if (!shape) return false;
  if (shape.$ref) return fits(value, SCHEMA.$defs[shape.$ref.slice("#/$defs/".length)]);
  if (shape.anyOf) return shape.anyOf.some((option) => fits(value, option));
  if (shape.enum) return shape.enum.includes(value);
  if (value === null) return shape.type === "null";
  if (Array.isArray(value)) {
    return (
      shape.type === "array" &&
      within(value.length, shape.minItems, shape.maxItems) &&
      value.every((item, index) => fits(item, shape.prefixItems?.[index] ?? shape.items))
    );
  }
  if (typeof value === "number") {
    return (
      shape.type === "integer" &&
      Number.isInteger(value) &&
      within(value, shape.minimum, shape.maximum) &&
      value < (shape.exclusiveMaximum ?? Infinity)
    );
  }
  if (typeof value === "string") return shape.type === "string" && stringFits(value, shape);
  if (typeof value === "object") return shape.type === "object" && objectFits(value, shape);
  return shape.type === "boolean";
}

/**
 * @param {string} text
 * @returns {any} Undefined if the text is not JSON.
 */
export function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * The most brackets that are open at once, outside strings.
 * @param {string} text It need not be JSON.
 */
export function nesting(text) {
  let [depth, deepest, quoted] = [0, 0, false];
  for (let at = 0; at < text.length; at += 1) {
    const character = text[at];
    if (character === '"') quoted = !quoted;
    else if (quoted) at += Number(character === "\\");
    else if ("[{".includes(character)) deepest = Math.max(deepest, ++depth);
    else if ("]}".includes(character)) depth -= 1;
  }
  return deepest;
}

/** @param {string} json */
const withoutStrings = (json) => json.replace(/\\./g, "").replace(/"[^"]*"/g, "");

/**
 * An object's own fields as written, since JSON.parse hides repeats and a number's spelling.
 * @param {string} json A JSON object.
 * @returns {[key: string, start: string][]} Each key, with the first token of its value.
 */
export function writtenFields(json) {
  const tokens = json.replace(/\\./g, "__").matchAll(/"[^"]*"|[{}[\]:]|[-+.\w]+/g);
  /** @type {[string, string][]} */
  const fields = [];
  let [depth, key, previous] = [0, "", ""];
  for (const { 0: masked, index } of tokens) {
    const token = json.slice(index, index + masked.length);
    if (token === ":") key = previous;
    if (previous === ":" && depth === 1) fields.push([JSON.parse(key), token]);
    if (token === "{" || token === "[") depth += 1;
    if (token === "}" || token === "]") depth -= 1;
    previous = token;
  }
  return fields;
}

/**
 * @param {string} text
 * @param {unknown} value What the text parsed to.
 * @returns {value is RecordLine}
 */
export function isRecordLine(text, value) {
  if (!fits(value, SCHEMA.roots.RecordLine)) return false;
  // JSON.parse hides fractions, exponents and repeated keys. A repeated key leaves a spare colon.
  const bare = withoutStrings(text);
  const keys = withoutStrings(canonical(value)).split(":").length;
  return !/\d[.eE]/.test(bare) && bare.split(":").length === keys;
}

/**
 * @param {string} text
 * @param {number} version The game's.
 * @returns {Body | null} Null if it is unreadable.
 */
export function readBody(text, version) {
  const body = parse(text);
  if (version === 1 && body?.type === "proof") return null;
  return fits(body, SCHEMA.roots.Body) && canonical(body) === text ? body : null;
}
