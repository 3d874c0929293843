// Painting one lane of boxes.
import { paintLine, paintRectangle, paintText } from "./surface.js";
import { numberText } from "./text.js";
import { themeColour } from "./theme.js";

/**
 * @typedef {import("./surface.js").Pen} Pen
 * @typedef {import("./lanes.js").Box} Box
 * @typedef {{left: number, right: number, from: number, to: number}} Scale pixels and their span
 */

export const LANE_HEIGHT = 22;
const NARROWEST_LABELLED = 28;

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
 * Guilty boxes that nearly touch share a frame. It has their label if they are alike, and all too
 * narrow to show it.
 * @typedef {{left: number, right: number, count: number, label: string}} Frame
 * @param {Frame[]} frames
 * @param {Box} box
 * @param {number} left
 * @param {number} right
 */
function addToFrames(frames, box, left, right) {
  const label = right - left < NARROWEST_LABELLED ? box.label : "";
  const last = frames.at(-1);
  if (!last || left >= last.right + 4) frames.push({ left, right, count: 1, label });
  else Object.assign(last, { right, count: last.count + 1, label: label === last.label ? label : "" });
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
  /** @type {Frame[]} */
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
    if (box.isGuilty) addToFrames(frames, box, left, right);
    // Thousands of boxes can share a pixel; the first stands for them all.
    if (right < paintedTo + 0.5) continue;
    paintedTo = right;
    const gap = right - left > 3 ? 1 : 0;
    paintRectangle(pen, box.colour, left, top + 1, right - gap, top + LANE_HEIGHT - 1);
    if (right - left < NARROWEST_LABELLED) continue;
    paintText(pen, fitLabel(pen, box.label, right - left - 12), left + 6, middle, "left", "ink");
  }
  for (const { left, right, count, label } of frames) {
    paintLine(pen, "alert", new Path2D(`M${left + 1} ${top + 1}H${right - 1}v20H${left + 1}z`), 2);
    const text = label && fitLabel(pen, `${numberText(count)} × ${label}`, right - left - 12);
    paintText(pen, text, (left + right) / 2, middle, "center", "ink");
  }
  paintPoints(pen, points, scale, middle);
}
