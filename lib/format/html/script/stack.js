// The chart of iteration time: each point's mean stacked by step, and its slowest behind.
import { PLOT_LEFT } from "./course.js";
import { blamesNoStep } from "./kept.js";
import { clamp, extentOf, paintDashes, paintFlag, paintRectangle, paintText, timeTicks }
  from "./surface.js";
import { durationText } from "./text.js";
import { fitInto } from "./tree.js";

/**
 * @typedef {import("./course.js").Range} Range
 * @typedef {import("./surface.js").Pen} Pen
 */

export const STACK_TOP = 26;
export const STACK_FOOT = 22;
const MOST_LABELLED_PEAKS = 6;

/** @param {number[]} numbers */
function nearlyLargest(numbers) {
  const sorted = numbers.filter(Number.isFinite).sort((a, b) => a - b);
  return sorted[Math.floor(0.95 * sorted.length)];
}

export class Stack {
  /** @type {Map<number, import("./kept.js").Kept>} the iteration that each point opens */
  opens = new Map();

  /**
   * @param {import("./focus.js").Focus} focus
   * @param {import("./course.js").Course} course
   */
  constructor({ tree, loop, kept }, course) {
    this.tree = tree;
    this.course = course;
    this.budget = loop.budget?.budget_ns ?? 0;
    for (const one of [...kept.values()].sort((a, b) => a.duration_ns - b.duration_ns)) {
      if (one.isSlow || course.width === 1) this.opens.set(course.pointOf(one.iteration), one);
    }
    const spikes = loop.view.findings.filter(({ kind }) => kind === "spike")
      .map(({ iteration }) => course.pointOf(iteration ?? -1));
    const { outstanding } = this.heights(course.whole);
    const tallestFirst = course.points.map((_, i) => i).filter((i) => course.points[i].count)
      .sort((a, b) => course.points[b].max - course.points[a].max);
    /** The points that get a flag. */
    this.peaks = tallestFirst.filter((i) => course.points[i].max > outstanding || spikes.includes(i));
    /** Those, and the ones where an iteration took twice its typical time. */
    this.leaps = tallestFirst.filter((i) => this.peaks.includes(i) ||
      course.points[i].max > 2 * (this.opens.get(i)?.outlier?.typical_ns ?? Infinity));
  }

  /** @param {Range} range */
  heights({ from, to }) {
    const points = this.course.points.slice(from, to + 1);
    const high = nearlyLargest(points.map(({ sum, count }) => sum / count));
    const jitter = 1.2 * nearlyLargest(points.map(({ max }) => max));
    // Room for ordinary jitter, but not so much that the steps become a thin strip.
    const usual = clamp(jitter, 1.6 * high, 2.2 * high) || Infinity;
    const tallest = extentOf(points.map(({ max }) => max))[1];
    const withBudget = (/** @type {number} */ ns) =>
      Math.max(ns, this.budget < 4 * ns ? 1.1 * this.budget : 0, 1);
    return { usual: withBudget(Math.min(usual, tallest)), full: withBudget(tallest),
      outstanding: Math.max(jitter, usual) };
  }

  /**
   * The iteration that leapt at a point, if it was kept.
   * @param {number} point
   */
  leaper(point) {
    const one = this.leaps.includes(point) ? this.opens.get(point) : undefined;
    return one && one.duration_ns >= this.course.points[point].max ? one : undefined;
  }

  /**
   * @param {Pen} pen
   * @param {number} width
   * @param {number} height
   * @param {Range} range
   * @param {number} ceiling
   */
  paint(pen, width, height, range, ceiling) {
    const { tree, course } = this;
    const axis = course.axis(range, width);
    const bottom = height - STACK_FOOT;
    const yOf = (/** @type {number} */ ns) =>
      bottom - Math.min(ns / ceiling, 1) * (bottom - STACK_TOP);
    for (const { ns, text } of timeTicks(0, ceiling, 6)) {
      paintRectangle(pen, "line", PLOT_LEFT, yOf(ns), width, yOf(ns) + 1);
      paintText(pen, text, PLOT_LEFT - 8, yOf(ns), "right");
    }
    for (let i = range.from; i <= range.to; i++) {
      const { count, sum, max } = course.points[i];
      if (!count) continue;
      const [left, right] = [axis.ofPoint(i), axis.ofPoint(i + 1) - (axis.perPoint > 8 ? 1 : 0)];
      paintRectangle(pen, "peak", left, yOf(max), right, bottom);
      paintRectangle(pen, "rest", left, yOf(sum / count), right, bottom);
      const means = tree.bands.map((band) => (band.history?.sum[i] ?? 0) / count);
      let level = 0;
      fitInto(sum / count, tree.bands, means).forEach((part, at) => {
        paintRectangle(pen, tree.colours[tree.bands[at].id], left, yOf(level + part), right,
          yOf(level));
        level += part;
      });
    }
    if (this.budget && this.budget <= ceiling) {
      paintDashes(pen, `M${PLOT_LEFT} ${Math.round(yOf(this.budget)) + 0.5}H${width}`);
    }
    axis.paintLabels(pen, height - 8);
    this.paintPeaks(pen, range, axis.ofPoint);
  }

  /**
   * Flags the peaks, and gives the time of the tallest where there is room.
   * @param {Pen} pen
   * @param {Range} range
   * @param {(point: number) => number} xOf
   */
  paintPeaks(pen, { from, to }, xOf) {
    /** @type {number[]} */
    const labelled = [];
    for (const point of this.peaks.filter((i) => i >= from && i <= to)) {
      const x = xOf(point + 0.5);
      const colour = blamesNoStep(this.leaper(point)?.outlier?.cause) ? "muted" : "alert";
      const fits = labelled.length < MOST_LABELLED_PEAKS &&
        labelled.every((other) => Math.abs(other - x) > 72);
      paintFlag(pen, colour, x, STACK_TOP - 2, fits ? 5 : 3);
      if (!fits) continue;
      labelled.push(x);
      paintText(pen, durationText(this.course.points[point].max), x, 7, "center", colour);
    }
  }
}
