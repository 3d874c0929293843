// Painting one lane of boxes.
import { paintLine, paintRectangle, paintText } from "./surface.js";
import { themeColour } from "./theme.js";

/**
 * @typedef {import("./surface.js").Pen} Pen
 * @typedef {import("./lanes.js").Box} Box
 * @typedef {{left: number, right: number, from: number, to: number}} Scale pixels and their span
 */

export const LANE_HEIGHT = 22;

/**
 * @param {Scale} scale
 * @param {number} at
 */
export function pixelOf({ left, right, from, to }, at) {
  return left + ((at - from) / (to - from)) * (right - left);
}

/**
 * One that is too long loses its middle.
 * @param {Pen} pen
 * @param {string} label
 * @param {number} room
 */
export function fitLabel(pen, label, room) {
  const width = pen.measureText(label).width;
  if (width <= room) return label;
  const characters = [...label];
  const kept = Math.floor((characters.length * room) / width) - 2;
  const tail = kept > 10 ? Math.floor(kept / 2) : 0;
  return kept > 2 ? [...characters.slice(0, kept - tail), "…",
    ...characters.slice(characters.length - tail)].join("") : "";
}

/**
 * Diamonds, each with its label where that covers no other.
 * @param {Pen} pen
 * @param {{box: Box, x: number}[]} points from left to right
 * @param {Scale} scale
 * @param {number} y
 */
function paintPoints(pen, points, scale, y) {
  let freeFrom = scale.left;
  points.forEach(({ box: { label, isGuilty }, x: exact }, i) => {
    const [x, colour] = [Math.min(exact, scale.right - 4), isGuilty ? "alert" : "muted"];
    const room = pen.measureText(label).width + 14;
    pen.fillStyle = themeColour(colour);
    pen.fill(new Path2D(`M${x} ${y - 4}l4 4l-4 4l-4 -4z`));
    const fitsRight = x + room < (points[i + 1]?.x ?? scale.right);
    if (fitsRight) paintText(pen, label, x + 8, y, "left", colour);
    else if (x - room > freeFrom) paintText(pen, label, x - 8, y, "right", colour);
    freeFrom = fitsRight ? x + room : x;
  });
}

/**
 * @param {Pen} pen
 * @param {Box[]} boxes
 * @param {Scale} scale
 * @param {number} top
 */
export function paintLane(pen, boxes, scale, top) {
  const middle = top + LANE_HEIGHT / 2;
  /** @type {{box: Box, x: number}[]} */
  const points = [];
  /** @type {{left: number, right: number}[]} guilty boxes that nearly touch share a frame */
  const frames = [];
  let paintedTo = -Infinity;
  for (const box of boxes) {
    if (box.end < scale.from || box.start > scale.to) continue;
    const left = Math.max(pixelOf(scale, box.start), scale.left);
    const right = Math.min(pixelOf(scale, box.end), scale.right);
    if (box.isPoint) {
      if (left >= (points.at(-1)?.x ?? -Infinity) + 1) points.push({ box, x: left });
      continue;
    }
    const frame = frames.at(-1);
    if (box.isGuilty && frame && left < frame.right + 4) frame.right = right;
    else if (box.isGuilty) frames.push({ left, right });
    // Thousands of boxes can share a pixel; the first stands for them all.
    if (right < paintedTo + 0.5) continue;
    paintedTo = right;
    const gap = right - left > 3 ? 1 : 0;
    paintRectangle(pen, box.colour, left, top + 1, right - gap, top + LANE_HEIGHT - 1);
    if (right - left < 28) continue;
    paintText(pen, fitLabel(pen, box.label, right - left - 12), left + 6, middle, "left", "ink");
  }
  for (const { left, right } of frames) {
    paintLine(pen, "alert", new Path2D(`M${left + 1} ${top + 1}H${right - 1}v20H${left + 1}z`), 2);
  }
  paintPoints(pen, points, scale, middle);
}
