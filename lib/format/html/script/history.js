// Iteration time over the run, stacked by step, with the values beneath on the same axis.
import { card, choice, element, fill, onKeys, swatch } from "./dom.js";
import { pointsOf } from "./profile.js";
import { clamp, paintRectangle, paintText, roundTicks, surface, timeTicks } from "./surface.js";
import { durationText, nameText, numberText } from "./text.js";
import { themeColour } from "./theme.js";
import { fitInto, sumOf } from "./tree.js";

/**
 * @typedef {import("./profile.js").Point} Point
 * @typedef {import("./profile.js").Value} Value
 * @typedef {import("./surface.js").Pen} Pen
 * @typedef {{label: string, colour: string, overall: number, means: number[]}} Band
 */

const PLOT_LEFT = 60;
const VALUES_PLOTTED = 3;

/** @param {number[]} numbers */
function extentOf(numbers) {
  const finite = numbers.filter(Number.isFinite);
  return [Math.min(...finite), Math.max(...finite)];
}

/** @param {number[]} numbers */
function nearlyLargest(numbers) {
  const sorted = numbers.filter(Number.isFinite).sort((a, b) => a - b);
  return sorted[Math.floor(0.95 * sorted.length)];
}

export class HistoryChart {
  /** The point under the pointer or the keyboard's cursor, or -1. */
  cursor = -1;
  showsAll = false;
  /** @type {Map<Value, {node: HTMLElement, update: () => void}>} */
  plots = new Map();

  /**
   * @param {import("./tree.js").Tree} tree
   * @param {import("./profile.js").Series} series the root's
   * @param {(slowest: number) => void} openTrace
   */
  constructor(tree, series, openTrace) {
    this.tree = tree;
    this.openTrace = openTrace;
    this.width = tree.loop.history?.width ?? 1;
    this.points = pointsOf(series);
    this.first = Math.max(0, this.points.findIndex((point) => point.count));
    this.means = this.points.map((point) => point.sum / point.count);
    this.bands = this.measureBands();
    this.tallest = extentOf(this.points.map((point) => point.max))[1];
    // Room for ordinary jitter, but not so much that the steps become a thin strip.
    const high = nearlyLargest(this.means);
    const jitter = 1.2 * nearlyLargest(this.points.map((point) => point.max));
    this.usual = clamp(jitter, 1.6 * high, 2.2 * high) || this.tallest;
    this.outstanding = Math.max(jitter, this.usual);

    this.surface = surface((pen, width, height) => this.paintStack(pen, width, height));
    this.legend = element("div", { class: "legend", "aria-live": "polite" });
    this.body = element("div", { class: "history", tabindex: "0", role: "application",
      "aria-label": "Iteration time. Arrow keys move; Enter opens a slow iteration's timeline." },
    this.surface.node, this.legend);
    const scales = choice("Scale", ["Usual range", "Full range"], (index) => {
      this.showsAll = index === 1;
      this.moveCursor(this.cursor);
    });
    const pooled = [this.width > 1 && `every ${numberText(this.width)} iterations`,
      tree.loop.view.ranks > 1 && "all ranks"].filter(Boolean).join(" on ");
    const caption = pooled ? `Mean of ${pooled} by step, with the slowest behind it` :
      "Time of each iteration, by step";
    this.node = card("history", "Over the run", caption,
      [this.tallest > this.usual && scales.node], this.body);
    scales.choose(0);
    this.listenToPointer(this.surface.node);
    this.listenToKeys();
  }

  /**
   * Plots a few values: those that findings name, then those that vary.
   * @param {import("./profile.js").Finding[]} findings
   */
  plotTellingValues(findings) {
    const { values } = this.tree.loop;
    const named = findings.flatMap(({ value }) => (value === undefined ? [] : [values[value]]));
    [...new Set([...named, ...values.filter((value) => value.stddev), ...values])]
      .filter((value) => value.history && value.samples).slice(0, VALUES_PLOTTED)
      .forEach((value) => this.togglePlot(value));
  }

  /** @returns {Band[]} */
  measureBands() {
    const { tree } = this;
    return tree.bands.map((row) => ({
      label: tree.pathText(row),
      colour: tree.colours[row.id],
      overall: row.view.time_ns,
      means: pointsOf(row.history ?? { sum: [] }).map(({ sum }, i) => sum / this.points[i].count),
    }));
  }

  /**
   * The left edge of a point.
   * @param {number} index
   * @param {number} width
   */
  edgeOf(index, width) {
    const fraction = (index - this.first) / (this.points.length - this.first);
    return PLOT_LEFT + fraction * (width - PLOT_LEFT);
  }

  /**
   * @param {Pen} pen
   * @param {number} width
   * @param {number} height
   */
  paintStack(pen, width, height) {
    const ceiling = (this.showsAll ? this.tallest : Math.min(this.tallest, this.usual)) || 1;
    const [top, bottom] = [24, height - 22];
    const yOf = (/** @type {number} */ ns) => bottom - Math.min(ns / ceiling, 1) * (bottom - top);
    for (const { ns, text } of timeTicks(0, ceiling, 6)) {
      paintRectangle(pen, "line", PLOT_LEFT, yOf(ns), width, yOf(ns) + 1);
      paintText(pen, text, PLOT_LEFT - 8, yOf(ns), "right");
    }
    this.points.forEach((point, i) => {
      if (!point.count) return;
      const [left, right] = [this.edgeOf(i, width), this.edgeOf(i + 1, width)];
      paintRectangle(pen, "peak", left, yOf(point.max), right, bottom);
      paintRectangle(pen, "rest", left, yOf(this.means[i]), right, bottom);
      const parts = fitInto(this.means[i], this.tree.bands, this.bands.map(({ means }) => means[i]));
      let level = 0;
      this.bands.forEach((band, at) => {
        const next = level + parts[at];
        paintRectangle(pen, band.colour, left, yOf(next), right, yOf(level));
        level = next;
      });
    });
    const [from, to] = [this.first * this.width, this.points.length * this.width - 1];
    for (const iteration of roundTicks(from, to, width / 110, 1)) {
      const x = this.edgeOf((iteration + 0.5) / this.width, width);
      paintText(pen, numberText(iteration), x, height - 8, x > width - 30 ? "right" : "center");
    }
    this.paintPeaks(pen, width);
    this.paintCursor(pen, width, top, bottom);
  }

  /**
   * Flags the peaks that stand out, and gives the time of the tallest where there is room.
   * @param {Pen} pen
   * @param {number} width
   */
  paintPeaks(pen, width) {
    const peaks = this.points.map(({ max }, i) => ({ max, x: this.edgeOf(i + 0.5, width) }))
      .filter(({ max }) => max > this.outstanding).sort((a, b) => b.max - a.max);
    /** @type {number[]} */
    const labelled = [];
    for (const { max, x } of peaks) {
      const centre = Math.min(x, width - 24);
      const fits = labelled.length < 5 && labelled.every((other) => Math.abs(other - centre) > 56);
      pen.fillStyle = themeColour("alert");
      pen.fill(new Path2D(fits ? `M${x} 15l4 7h-8z` : `M${x} 19l2 3h-4z`));
      if (!fits) continue;
      labelled.push(centre);
      paintText(pen, durationText(max), centre, 7, "center", "alert");
    }
  }

  /**
   * @param {Pen} pen
   * @param {number} width
   * @param {number} top
   * @param {number} bottom
   */
  paintCursor(pen, width, top, bottom) {
    const x = this.edgeOf(this.cursor + 0.5, width);
    if (this.cursor >= 0) paintRectangle(pen, "ink", x, top, x + 1, bottom);
  }

  /**
   * @param {Point[]} points
   * @param {Pen} pen
   * @param {number} width
   * @param {number} height
   */
  paintValue(points, pen, width, height) {
    const [low, high] = extentOf(points.flatMap(({ min, max }) => [min, max]));
    const yOf = (/** @type {number} */ x) =>
      height - 8 - (high > low ? (x / 2 - low / 2) / (high / 2 - low / 2) : 0.5) * (height - 16);
    for (const x of new Set([low, high])) {
      paintRectangle(pen, "line", PLOT_LEFT, yOf(x), width, yOf(x) + 1);
      const text = Math.abs(x) >= 1e6 ? x.toExponential(1) : numberText(x);
      paintText(pen, text, PLOT_LEFT - 8, yOf(x), "right");
    }
    const line = new Path2D();
    points.forEach(({ count, sum, min, max }, i) => {
      if (!count) return;
      const [x, y] = [this.edgeOf(i + 0.5, width), yOf(sum / count)];
      if (max > min) {
        paintRectangle(pen, "range", this.edgeOf(i, width), yOf(max), this.edgeOf(i + 1, width),
          yOf(min));
      }
      if (!points[i - 1]?.count) line.moveTo(x, y);
      line.lineTo(x + 0.01, y);
    });
    Object.assign(pen, { lineWidth: 1.5, lineCap: "round", lineJoin: "round" });
    pen.strokeStyle = themeColour("accent");
    pen.stroke(line);
    this.paintCursor(pen, width, 0, height);
  }

  /** @param {Value} value */
  togglePlot(value) {
    this.plots.get(value)?.node.remove();
    if (this.plots.delete(value) || !value.history) return;
    const points = pointsOf(value.history);
    const total = (/** @type {"sum" | "count"} */ key) => sumOf(points.map((at) => at[key]));
    const plot = surface((pen, width, height) => this.paintValue(points, pen, width, height));
    const legend = element("div", { class: "legend" });
    const update = () => {
      const { sum, count } = points[this.cursor] ?? { sum: total("sum"), count: total("count") };
      fill(legend, [this.legendLine("accent", nameText(value.name), numberText(sum / count))]);
      plot.repaint();
    };
    const node = element("div", { class: "plot" }, plot.node, legend);
    this.plots.set(value, { node, update });
    this.body.append(node);
    this.listenToPointer(plot.node);
    update();
  }

  /**
   * @param {string | null} colour
   * @param {string} label
   * @param {string} figure
   */
  legendLine(colour, label, figure) {
    return element("div", {}, colour && swatch(colour),
      element("span", { class: "name", title: label }, label), element("b", {}, figure));
  }

  /** Which of the slowest traces lies under the cursor, or -1. */
  traceAtCursor() {
    return this.tree.loop.traces.slowest
      .findIndex(({ iteration }) => Math.floor(iteration / this.width) === this.cursor);
  }

  cursorText() {
    if (this.cursor < 0) return "Mean iteration";
    const start = numberText(this.cursor * this.width);
    if (this.width === 1) return `Iteration ${start}`;
    return `${start} to ${numberText((this.cursor + 1) * this.width - 1)}`;
  }

  /** @param {number} cursor */
  moveCursor(cursor) {
    this.cursor = cursor;
    const mean = this.means[cursor] ?? this.tree.root.call_ns.mean;
    const timeOf = (/** @type {Band} */ band) => band.means[cursor] ?? band.overall;
    const rest = mean - sumOf(fitInto(mean, this.tree.bands, this.bands.map(timeOf)));
    fill(this.legend, [
      this.legendLine(null, this.cursorText(), durationText(mean)),
      this.points.some(({ count }) => count > 1) && this.legendLine("peak", "slowest",
        durationText(this.points[cursor]?.max ?? this.tallest)),
      this.legendLine("rest", "everything else", durationText(Math.max(0, Math.round(rest)))),
      ...this.bands.map((band) =>
        this.legendLine(band.colour, band.label, durationText(timeOf(band)))).reverse(),
      this.traceAtCursor() >= 0 && element("p", { class: "hint" }, "Click or Enter: its timeline"),
    ]);
    this.surface.repaint();
    for (const { update } of this.plots.values()) update();
  }

  openTraceAtCursor() {
    if (this.traceAtCursor() >= 0) this.openTrace(this.traceAtCursor());
  }

  /** @param {HTMLCanvasElement} canvas */
  listenToPointer(canvas) {
    canvas.addEventListener("pointermove", (event) => {
      const fraction = (event.offsetX - PLOT_LEFT) / (canvas.clientWidth - PLOT_LEFT);
      const index = this.first + Math.floor(fraction * (this.points.length - this.first));
      this.moveCursor(clamp(index, this.first, this.points.length - 1));
    });
    canvas.addEventListener("pointerleave", () => this.moveCursor(-1));
    canvas.addEventListener("click", () => this.openTraceAtCursor());
  }

  listenToKeys() {
    const step = (/** @type {number} */ by) =>
      this.moveCursor(clamp(this.cursor + by, this.first, this.points.length - 1));
    onKeys(this.body, {
      ArrowLeft: () => step(-1),
      ArrowRight: () => step(1),
      PageUp: () => step(-20),
      PageDown: () => step(20),
      Home: () => step(-Infinity),
      End: () => step(Infinity),
      Enter: () => this.openTraceAtCursor(),
      Escape: () => this.moveCursor(-1),
    });
  }
}
