// A loop's history as an axis of points, and the figures of a range of them.
import { pointsOf } from "./profile.js";
import { clamp, paintText, roundTicks } from "./surface.js";
import { numberText } from "./text.js";

/**
 * @typedef {import("./profile.js").Series} Series
 * @typedef {{from: number, to: number}} Range its first and last point
 */

/** The room for the labels of the charts that share this axis. */
export const PLOT_LEFT = 60;

/**
 * @param {Series} series
 * @param {Range} range
 */
export function pool({ sum, count, max = sum }, { from, to }) {
  const all = { count: 0, sum: 0, max: NaN };
  for (let i = from; i <= to; i++) {
    const highest = max[i] ?? NaN;
    all.count += count ? count[i] : Number(typeof sum[i] === "number");
    all.sum += sum[i] ?? 0;
    if (highest > all.max || Number.isNaN(all.max)) all.max = highest;
  }
  return all;
}

export class Course {
  /**
   * @param {import("./profile.js").Loop} loop
   * @param {Series} series the root's
   */
  constructor(loop, series) {
    this.series = series;
    this.points = pointsOf(series);
    this.width = loop.history?.width ?? 1;
    this.origin = loop.history?.first_iteration ?? 0;
    const from = Math.max(0, this.points.findIndex((point) => point.count));
    this.whole = { from, to: this.points.length - 1 };
    const [, end] = this.endsOf(this.whole);
    /** A running job's history stops short of its totals. */
    this.isShort = end < (series.last_iteration ?? end);
  }

  /** @param {number} iteration */
  pointOf(iteration) {
    return Math.floor((iteration - this.origin) / this.width);
  }

  /**
   * The numbers of the first and the last iteration.
   * @param {Range} range
   */
  endsOf({ from, to }) {
    return [Math.max(this.origin + from * this.width, this.series.first_iteration ?? 0),
      Math.min(this.origin + (to + 1) * this.width - 1, this.series.last_iteration ?? Infinity)];
  }

  /**
   * The points that hold these iterations. Null if that is all of them, or none.
   * @param {number} first
   * @param {number} last
   */
  rangeOver(first, last) {
    const from = Math.max(this.pointOf(first), this.whole.from);
    const to = Math.min(this.pointOf(last), this.whole.to);
    return from <= to && to - from < this.whole.to - this.whole.from ? { from, to } : null;
  }

  /**
   * So many points around one, within the run.
   * @param {number} centre
   * @param {number} count
   */
  rangeAround(centre, count) {
    const length = clamp(Math.round(count), 1, this.whole.to - this.whole.from + 1);
    const from = clamp(Math.round(centre - (length - 1) / 2), this.whole.from,
      this.whole.to - length + 1);
    return { from, to: from + length - 1 };
  }

  /** @param {Range} range */
  keyOf(range) {
    const [first, last] = this.endsOf(range);
    return this.rangeOver(first, last) ? `${first}-${last}` : undefined;
  }

  /** @param {Range} range */
  textOf(range) {
    return [...new Set(this.endsOf(range))].map(numberText).join(" to ");
  }

  /**
   * Means per iteration, or null if the row's history cannot give them.
   * @param {import("./profile.js").Row} row
   * @param {Range} range
   */
  figures({ history: series, view }, range) {
    if (!series || !view.has_whole_history) return null;
    const [own, all] = [pool(series, range), pool(this.series, range)];
    const self = view.self_ns === view.time_ns ? own :
      view.self_history && pool({ sum: view.self_history }, range);
    return { share: own.sum / all.sum, time_ns: own.sum / all.count,
      self_ns: self ? self.sum / all.count : null, ran: own.count / all.count, max_ns: own.max };
  }

  /**
   * Where points and iterations begin on a chart of the range, and which point is at a pixel.
   * @param {Range} range
   * @param {number} width
   */
  axis({ from, to }, width) {
    const perPoint = (width - PLOT_LEFT) / (to + 1 - from);
    const ofPoint = (/** @type {number} */ point) => PLOT_LEFT + (point - from) * perPoint;
    const ofIteration = (/** @type {number} */ at) => ofPoint((at - this.origin) / this.width);
    return {
      perPoint,
      ofPoint,
      ofIteration,
      pointAt: (/** @type {number} */ x) =>
        clamp(from + Math.floor((x - PLOT_LEFT) / perPoint), from, to),
      paintLabels: (/** @type {import("./surface.js").Pen} */ pen, /** @type {number} */ y) => {
        const [first, last] = this.endsOf({ from, to });
        const room = 40 + 7 * numberText(last).length;
        for (const iteration of roundTicks(first, last, Math.min(10, width / room), 1)) {
          paintText(pen, numberText(iteration), ofIteration(iteration + 0.5), y, "center");
        }
      },
    };
  }
}
