// A canvas that stays sharp and current as its size or the theme changes, and what charts share.
import { element } from "./dom.js";
import { timeUnit } from "./text.js";
import { themeColour } from "./theme.js";

/** @typedef {CanvasRenderingContext2D} Pen */

/** @param {(pen: Pen, width: number, height: number) => void} paint */
export function surface(paint) {
  const node = element("canvas");
  function repaint() {
    const { clientWidth: width, clientHeight: height } = node;
    const pen = node.getContext("2d");
    if (!pen || !width || !height) return;
    node.width = Math.round(width * devicePixelRatio);
    node.height = Math.round(height * devicePixelRatio);
    pen.scale(node.width / width, node.height / height);
    pen.font = `11px ${getComputedStyle(node).fontFamily}`;
    pen.textBaseline = "middle";
    paint(pen, width, height);
  }
  new ResizeObserver(repaint).observe(node);
  node.addEventListener("themechange", repaint);
  return { node, repaint };
}

/**
 * A rectangle on whole device pixels, so that neighbours leave no seam, and never thinner than one.
 * @param {Pen} pen
 * @param {string} colour
 * @param {number} left
 * @param {number} top
 * @param {number} right
 * @param {number} bottom
 */
export function paintRectangle(pen, colour, left, top, right, bottom) {
  const snap = (/** @type {number} */ x) => Math.round(x * devicePixelRatio) / devicePixelRatio;
  pen.fillStyle = themeColour(colour);
  pen.fillRect(snap(left), snap(top), Math.max(snap(right) - snap(left), 1 / devicePixelRatio),
    snap(bottom) - snap(top));
}

/**
 * @param {Pen} pen
 * @param {string} text
 * @param {number} x
 * @param {number} y
 * @param {CanvasTextAlign} align
 */
export function paintText(pen, text, x, y, align, colour = "muted") {
  pen.fillStyle = themeColour(colour);
  pen.textAlign = align;
  pen.fillText(text, x, y);
}

/**
 * At most about `count` round numbers between `low` and `high`.
 * @param {number} low
 * @param {number} high
 * @param {number} count
 */
export function roundTicks(low, high, count, smallestStep = 0) {
  const rough = Math.max((high - low) / Math.max(count, 1), smallestStep);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  return length > 0 && length < 1000 ? Array.from({ length }, (_, i) => (first + i) * step) : [];
}

/**
 * Round durations, all in one unit.
 * @param {number} low
 * @param {number} high
 * @param {number} count
 */
export function timeTicks(low, high, count) {
  const [size, unit] = timeUnit(high);
  return roundTicks(low / size, high / size, count, 1 / size).map((x) =>
    ({ ns: x * size, text: x ? `${Number(x.toPrecision(12))} ${unit}` : "0" }));
}

/**
 * @param {number} x
 * @param {number} low
 * @param {number} high
 */
export function clamp(x, low, high) {
  return Math.max(low, Math.min(high, x));
}
