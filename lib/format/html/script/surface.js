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
  // A label at either end of an axis moves in, to stay whole.
  const half = align === "center" ? pen.measureText(text).width / 2 : 0;
  pen.fillText(text, half ? clamp(x, half, pen.canvas.clientWidth - half) : x, y);
}

/**
 * @param {Pen} pen
 * @param {string} colour
 * @param {Path2D} path
 */
export function paintLine(pen, colour, path, lineWidth = 1.5) {
  Object.assign(pen, { lineWidth, lineCap: "round", lineJoin: "round" });
  pen.strokeStyle = themeColour(colour);
  pen.stroke(path);
}

/**
 * The budget's line.
 * @param {Pen} pen
 * @param {string} path as in SVG
 */
export function paintDashes(pen, path) {
  pen.setLineDash([5, 5]);
  paintLine(pen, "alert", new Path2D(path));
  pen.setLineDash([]);
}

/**
 * A triangle that stands on `y`, for what is far above the rest.
 * @param {Pen} pen
 * @param {string} colour
 * @param {number} x
 * @param {number} y
 * @param {number} half of its width
 */
export function paintFlag(pen, colour, x, y, half) {
  pen.fillStyle = themeColour(colour);
  pen.fill(new Path2D(`M${x - half} ${y}h${2 * half}l${-half} ${-1.7 * half}z`));
}

/**
 * Tells where a mouse hovers or a finger taps, and null when the mouse leaves.
 * @param {HTMLElement} node
 * @param {(at: {x: number, y: number} | null) => void} point
 * @param {() => unknown} [pointed] what it has marked: a finger opens that with a second tap
 * @param {() => void} [open]
 */
export function onPointing(node, point, pointed, open) {
  const pointAt = (/** @type {MouseEvent} */ event) => point({ x: event.offsetX, y: event.offsetY });
  node.addEventListener("pointermove", (event) => event.pointerType === "mouse" && pointAt(event));
  node.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && point(null));
  node.addEventListener("click", (event) => {
    const before = pointed?.();
    pointAt(event);
    if (before === pointed?.()) open?.();
  });
}

/**
 * How far `x` is from `low` to `high`. Halves keep the largest values from overflowing.
 * @param {number} x
 * @param {number} low
 * @param {number} high
 */
export function fractionOf(x, low, high) {
  return high > low ? (x / 2 - low / 2) / (high / 2 - low / 2) : 0.5;
}

/**
 * The least and the greatest that are finite.
 * @param {number[]} numbers
 */
export function extentOf(numbers) {
  const finite = numbers.filter(Number.isFinite);
  return [Math.min(...finite), Math.max(...finite)];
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
