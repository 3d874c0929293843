// The thin charts beneath that of iteration time: values, and resident memory.
import { PLOT_LEFT, pool } from "./course.js";
import { element } from "./dom.js";
import { legendLine } from "./legend.js";
import { pointsOf } from "./profile.js";
import { extentOf, fractionOf, paintLine, paintRectangle, paintText } from "./surface.js";
import { bytesText, numberText, shortNumberText } from "./text.js";

/**
 * @typedef {import("./surface.js").Pen} Pen
 * @typedef {import("./course.js").Course} Course
 *
 * @typedef {object} Strip
 * @property {(pen: Pen, width: number, height: number, range: import("./course.js").Range) => void}
 *   paint
 * @property {(reading: import("./legend.js").Reading) => HTMLElement} legend
 */

/**
 * Rules and labels the least and the greatest, and returns the scale.
 * @param {Pen} pen
 * @param {number} width
 * @param {number} height
 * @param {number[]} numbers
 * @param {(x: number) => string} text
 */
function paintStripScale(pen, width, height, numbers, text) {
  const [low, high] = extentOf(numbers);
  const yOf = (/** @type {number} */ x) => height - 8 - fractionOf(x, low, high) * (height - 16);
  for (const x of low <= high ? new Set([low, high]) : []) {
    paintRectangle(pen, "line", PLOT_LEFT, yOf(x), width, yOf(x) + 1);
    paintText(pen, text(x), PLOT_LEFT - 8, yOf(x), "right");
  }
  return yOf;
}

/**
 * @param {Course} course
 * @param {string} label
 * @param {import("./profile.js").Value} value
 * @param {import("./profile.js").Series} series
 * @returns {Strip}
 */
export function valueStrip(course, label, value, series) {
  const all = pointsOf(series);
  return {
    paint(pen, width, height, range) {
      const points = all.slice(range.from, range.to + 1);
      const xOf = (/** @type {number} */ i) => course.axis(range, width).ofPoint(range.from + i);
      const yOf = paintStripScale(pen, width, height, points.flatMap(({ min, max }) => [min, max]),
        shortNumberText);
      const line = new Path2D();
      points.forEach(({ count, sum, min, max }, i) => {
        if (!count) return;
        if (max > min) paintRectangle(pen, "range", xOf(i), yOf(max), xOf(i + 1), yOf(min));
        if (!points[i - 1]?.count) line.moveTo(xOf(i + 0.5), yOf(sum / count));
        line.lineTo(xOf(i + 0.5) + 0.01, yOf(sum / count));
      });
      paintLine(pen, "accent", line);
    },
    legend({ range, single }) {
      const { sum, count } = pool(series, range);
      return legendLine("accent", label,
        numberText(single ? single.amountOf?.(value) : sum / count));
    },
  };
}

/**
 * @param {Course} course
 * @param {import("./profile.js").Memory} memory
 * @returns {Strip}
 */
export function memoryStrip(course, { course: readings, rank }) {
  /** The latest reading by the end of a point, or -1. */
  const latestBy = (/** @type {number} */ point) =>
    readings.filter(({ iteration }) => course.pointOf(iteration) <= point).length - 1;
  return {
    paint(pen, width, height, range) {
      const near = readings.slice(Math.max(0, latestBy(range.from - 1)), latestBy(range.to) + 2);
      const yOf = paintStripScale(pen, width, height, near.map((at) => at.resident_bytes), bytesText);
      const line = new Path2D();
      for (const { iteration, resident_bytes: bytes } of near) {
        line.lineTo(course.axis(range, width).ofIteration(iteration + 0.5), yOf(bytes));
      }
      pen.save();
      pen.clip(new Path2D(`M${PLOT_LEFT} 0H${width}V${height}H${PLOT_LEFT}z`));
      paintLine(pen, "muted", line);
      pen.restore();
    },
    legend({ range }) {
      const reading = readings[latestBy(range.to)];
      const where = reading ? `at iteration ${numberText(reading.iteration)}` : "not read yet";
      return legendLine("muted", element("span", {}, "resident memory",
        element("small", {}, where + (rank === undefined ? "" : ` on rank ${rank}`))),
      reading ? bytesText(reading.resident_bytes) : "–");
    },
  };
}
