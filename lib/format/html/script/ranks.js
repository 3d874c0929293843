// A merge's ranks: their efficiency, and heat maps of their work and waiting over the run.
import { rangeChip } from "./chip.js";
import { PLOT_LEFT } from "./course.js";
import { card, element, factList, onKeys, prose, readout } from "./dom.js";
import { bandText, rankBars } from "./rankbars.js";
import { clamp, extentOf, onPointing, paintRectangle, paintText, surface } from "./surface.js";
import { durationText, numberText, percentText } from "./text.js";
import { themeColour } from "./theme.js";

/**
 * @typedef {import("./profile.js").ByRank} ByRank
 * @typedef {{title: string, colour: string, cells: number[][]}} HeatMap by band, then by point
 */

const HEAT_TITLE_HEIGHT = 28;

/**
 * Means per iteration; NaN where a band has no iteration.
 * @param {ByRank} byRank
 * @param {"work_ns" | "wait_ns"} key
 */
function heatCells({ bands }, key) {
  return bands.map(({ history: series }) =>
    series?.[key].map((sum, i) => sum / series.iterations[i]) ?? []);
}

class HeatChart {
  /** @type {{band: number, point: number} | null} */
  cursor = null;

  /**
   * @param {import("./focus.js").Focus} focus
   * @param {import("./course.js").Course} course
   * @param {ByRank} byRank
   * @param {import("./profile.js").Axis} points
   */
  constructor(focus, course, byRank, points) {
    const { bands } = byRank;
    this.focus = focus;
    this.course = course;
    this.byRank = byRank;
    this.points = points;
    this.work = heatCells(byRank, "work_ns");
    this.wait = heatCells(byRank, "wait_ns");
    /** @type {HeatMap[]} */
    this.maps = [byRank.band_width === 1 ? { title: "Work", colour: "work", cells: this.work } : {
      title: "Most work in each band", colour: "work",
      cells: bands.map(({ history: series }) =>
        series?.max_work_ns.map((ns, i) => (series.iterations[i] ? ns : NaN)) ?? []) }];
    if (bands.some((band) => band.wait_ns)) {
      this.maps.push({ title: "Waiting", colour: "waiting", cells: this.wait });
    }
    this.rowHeight = clamp(Math.floor(160 / bands.length), 3, 20);
    this.mapHeight = HEAT_TITLE_HEIGHT + bands.length * this.rowHeight + 8;
    this.surface = surface((pen, width, height) => {
      this.maps.forEach((map, i) => this.paintMap(pen, width, map, i * this.mapHeight));
      this.axis(width).paintLabels(pen, height - 8);
    });
    this.surface.node.style.height = `${this.maps.length * this.mapHeight + 14}px`;
    this.readout = readout("Point at a cell, or use the arrow keys, for its figures.");
    this.view = element("div", { tabindex: "0", role: "application",
      "aria-label": "Work and waiting by rank and iteration" }, this.surface.node);
    this.node = element("div", {}, this.view, this.readout.node);
    this.listen();
    focus.on(["range"], () => this.mark(null));
  }

  /** @param {number} width */
  axis(width) {
    return this.course.axis(this.focus.range ?? this.course.whole, width);
  }

  /** The first and last point in the range. */
  get shown() {
    return this.course.endsOf(this.focus.range ?? this.course.whole)
      .map((iteration) => this.pointOf(iteration));
  }

  /** @param {number} iteration */
  pointOf(iteration) {
    return Math.floor((iteration - this.course.origin) / this.points.width);
  }

  /**
   * @param {import("./surface.js").Pen} pen
   * @param {number} width
   * @param {HeatMap} map
   * @param {number} top
   */
  paintMap(pen, width, { title, colour, cells }, top) {
    const { rowHeight, cursor, shown: [first, last] } = this;
    const { ofIteration } = this.axis(width);
    const xOf = (/** @type {number} */ point) =>
      clamp(ofIteration(this.course.origin + point * this.points.width), PLOT_LEFT, width);
    const yOf = (/** @type {number} */ band) => top + HEAT_TITLE_HEIGHT + band * rowHeight;
    const [least, high] = extentOf(cells.flatMap((band) => band.slice(first, last + 1)));
    // A scale over only the cells' own span would make noise look like imbalance.
    const low = Math.min(least, high / 2);
    /** @type {(level: number, ...edges: [number, number, number, number]) => void} */
    const paintCell = (level, ...edges) => {
      pen.globalAlpha = 0.06 + 0.94 * level;
      paintRectangle(pen, colour, ...edges);
      pen.globalAlpha = 1;
    };
    cells.forEach((band, at) => {
      for (let point = first; point <= last; point++) {
        if (!Number.isFinite(band[point])) continue;
        paintCell((band[point] - low) / (high - low) || 0, xOf(point), yOf(at), xOf(point + 1),
          yOf(at + 1) - (rowHeight > 8 ? 1 : 0));
      }
      if (at % Math.ceil(16 / rowHeight)) return;
      const rank = at * this.byRank.band_width;
      paintText(pen, rank < 1000 ? `rank ${rank}` : String(rank), PLOT_LEFT - 6, yOf(at + 0.5), "right");
    });
    paintText(pen, title, 0, top + 14, "left", "ink");
    const left = width - 112;
    for (let i = 0; i < 8; i++) paintCell(i / 7, left + 7 * i, top + 10, left + 7 * i + 7, top + 18);
    paintText(pen, durationText(low), left - 6, top + 14, "right");
    paintText(pen, durationText(high), left + 62, top + 14, "left");
    if (!cursor) return;
    pen.strokeStyle = themeColour("ink");
    pen.strokeRect(xOf(cursor.point), yOf(cursor.band), xOf(cursor.point + 1) - xOf(cursor.point),
      rowHeight);
  }

  /** @param {{band: number, point: number}} cell */
  describe({ band, point }) {
    const { course, byRank, points: { width } } = this;
    const [start, end] = course.endsOf(course.whole);
    const first = course.origin + point * width;
    const ends = new Set([Math.max(first, start), Math.min(first + width - 1, end)]);
    const place = `${bandText(byRank, band)}, iteration${ends.size > 1 ? "s" : ""} ` +
      [...ends].map(numberText).join(" to ");
    if (!Number.isFinite(this.work[band][point])) return `${place}: none counted`;
    const most = `, and up to ${durationText(this.maps[0].cells[band][point])} of work on one rank`;
    return `${place}: ${durationText(this.work[band][point])} of work and ` +
      `${durationText(this.wait[band][point])} of waiting in the mean iteration` +
      (byRank.band_width > 1 ? most : "");
  }

  /** @param {{band: number, point: number} | null} cell */
  mark(cell) {
    const [first, last] = this.shown;
    this.cursor = cell && { band: clamp(cell.band, 0, this.work.length - 1),
      point: clamp(cell.point, first, last) };
    this.readout.say(this.cursor && this.describe(this.cursor));
    this.surface.repaint();
  }

  listen() {
    const { node } = this.surface;
    onPointing(node, (at) => {
      const point = at ? this.axis(node.clientWidth).pointAt(at.x) : 0;
      this.mark(at && { point: this.pointOf(this.course.endsOf({ from: point, to: point })[0]),
        band: Math.floor((at.y % this.mapHeight - HEAT_TITLE_HEIGHT) / this.rowHeight) });
    });
    const walk = (/** @type {number} */ down, /** @type {number} */ across) => () => this.mark(
      this.cursor ? { band: this.cursor.band + down, point: this.cursor.point + across } :
        { band: 0, point: 0 });
    onKeys(this.view, { ArrowUp: walk(-1, 0), ArrowDown: walk(1, 0), ArrowLeft: walk(0, -1),
      ArrowRight: walk(0, 1), Home: walk(0, -Infinity), End: walk(0, Infinity) });
  }
}

/** @param {import("./profile.js").Loop} loop */
function waitingNote({ by_rank: byRank, steps }) {
  if (!byRank?.bands.some((band) => band.wait_ns)) {
    return "No step is known to wait, so all time counts as work. The setting waits names them.";
  }
  return steps.some((row) => row.wait && !row.history) && byRank.history !== undefined &&
    "In the maps, waiting steps that have no history count as work.";
}

/**
 * @param {import("./focus.js").Focus} focus
 * @param {ByRank} byRank
 */
export function ranksCard(focus, byRank) {
  const { loop, course } = focus;
  const { efficiency, waiting } = loop.view;
  const heat = course && byRank.history && new HeatChart(focus, course, byRank, byRank.history);
  const bars = rankBars(byRank, "Work and waiting");
  bars.show([{ label: "work", colour: "work", sums: byRank.bands.map((band) => band.work_ns) },
    { label: "waiting", colour: "waiting", sums: byRank.bands.map((band) => band.wait_ns) }]);
  const totals = element("aside", {}, element("h4", {}, "Over the whole run"),
    efficiency !== undefined && factList("facts", [
      ["Parallel efficiency", percentText(efficiency.parallel)],
      ["Load balance", percentText(efficiency.load_balance)],
      ["Communication", percentText(efficiency.communication)],
    ]), bars.node);
  const note = waitingNote(loop);
  return card("ranks", "Ranks", heat ? "Time per iteration on each rank" : "", [rangeChip(focus)],
    element("div", { class: "split" }, heat ? heat.node : null, totals),
    waiting !== undefined && element("p", {}, "Over the whole run: ",
      ...prose(waiting.replace("W", "w"))),
    note && element("p", { class: "hint" }, note));
}
