// Figures and users' names as text. Nothing here depends on the browser's language.

/** @typedef {number | null | undefined} Figure */

const NO_FIGURE = "–";

/** @param {number} x */
function threeDigits(x) {
  return x.toFixed(Math.abs(x) >= 99.95 ? 0 : Math.abs(x) >= 9.995 ? 1 : 2);
}

/** @type {[number, string][]} */
const TIME_UNITS = [[3600e9, "h"], [60e9, "min"], [1e9, "s"], [1e6, "ms"], [1e3, "µs"]];

/**
 * The largest unit that suits a duration, and its length in nanoseconds.
 * @param {number} ns
 * @returns {[number, string]}
 */
export function timeUnit(ns) {
  // Up to a few hundred, seconds and minutes read better than the next unit.
  return TIME_UNITS.find(([size]) => ns >= size * (size > 1e9 ? 5 : 0.9995)) ?? [1, "ns"];
}

/**
 * @param {Figure} ns
 * @returns {string}
 */
export function durationText(ns) {
  if (typeof ns !== "number" || !Number.isFinite(ns)) return NO_FIGURE;
  if (ns < 0) return `−${durationText(-ns)}`;
  const [size, unit] = timeUnit(ns);
  return `${size === 1 && Number.isInteger(ns) ? ns : threeDigits(ns / size)} ${unit}`;
}

/**
 * A whole number in full, and any other to four digits.
 * @param {Figure} x
 */
export function numberText(x) {
  if (typeof x !== "number" || !Number.isFinite(x)) return NO_FIGURE;
  const size = Math.abs(x);
  if (size >= 1e15 || (size > 0 && size < 1e-4)) return x.toExponential(2);
  return size >= 1000 ? Math.round(x).toLocaleString("en-US") : String(Number(x.toPrecision(4)));
}

/**
 * The same, for an axis, where there is little room.
 * @param {number} x
 */
export function shortNumberText(x) {
  return Math.abs(x) >= 1e6 ? Number(x.toPrecision(3)).toExponential().replace("+", "") : numberText(x);
}

/** @param {Figure} fraction */
export function percentText(fraction) {
  return typeof fraction === "number" && Number.isFinite(fraction) ?
    `${(100 * fraction).toFixed(1)}%` : NO_FIGURE;
}

/**
 * Words and figures written for a terminal, with "µs" for "us" and "1,787" for "1787".
 * @param {string} text without any name of the user's
 */
export function typeset(text) {
  return text.replace(/(\d) us\b/g, "$1 µs").replace(/(rank |\.)?\b\d{4,}\b/g,
    (digits, before) => (before ? digits : digits.replace(/\B(?=(\d{3})+$)/g, ",")));
}

/** @param {number} bytes */
export function bytesText(bytes) {
  const units = ["B", "kB", "MB", "GB", "TB", "PB", "EB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${power ? threeDigits(bytes / 1000 ** power) : Math.round(bytes)} ${units[power]}`;
}

/**
 * @param {number} amount
 * @param {import("./profile.js").Quantity["unit"]} unit
 */
export function amountText(amount, unit) {
  return { ns: durationText, bytes: bytesText, count: numberText }[unit](amount);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function countText(count, noun) {
  return `${numberText(count)} ${noun}${count === 1 ? "" : "s"}`;
}

const INVISIBLE = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** @param {string} name */
function quotedName(name) {
  return JSON.stringify(name).replace(INVISIBLE, (character) =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/**
 * A user's text, in quotes and with escapes if any of it would not show. One that is too long
 * loses its middle, because long names tend to differ at their end.
 * @param {string} name
 */
export function nameText(name, limit = 60) {
  const isPlain = name !== "" && name === name.trim() && name.search(INVISIBLE) < 0;
  const visible = isPlain ? name : quotedName(name);
  if (visible.length <= limit) return visible;
  const tail = Math.floor(limit / 3);
  const start = visible.slice(0, limit - tail - 1).replace(/\p{Cs}$/u, "");
  return `${start}…${visible.slice(-tail).replace(/^\p{Cs}/u, "")}`;
}
