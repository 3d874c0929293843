// A step's time against a value, in the sampled iterations, with the line that fits them.
import { rangeChip } from "./chip.js";
import { PLOT_LEFT } from "./course.js";
import { card, element, fill, menu, onKeys, prose, readout } from "./dom.js";
import { clamp, extentOf, fractionOf, onPointing, paintFlag, paintLine, paintRectangle, paintText,
  roundTicks, surface, timeTicks } from "./surface.js";
import { countText, durationText, numberText, shortNumberText } from "./text.js";
import { themeColour } from "./theme.js";

/**
 * @typedef {import("./profile.js").Value} Value
 * @typedef {import("./profile.js").Fit} Fit
 * @typedef {{kept: import("./kept.js").Kept, amount: number, ns: number}} Dot
 */

const DOT_REACH = 24;

/**
 * @param {Fit} fit
 * @param {string} value
 */
function fitText({ base_ns: base, ns_per_unit: slope, r2 }, value) {
  const size = Math.abs(slope);
  return `Least squares: ${durationText(base)} ${slope < 0 ? "−" : "+"} ` +
    `${size < 1 ? `${numberText(size)} ns` : durationText(size)} × ${value} ` +
    `(R² ${r2.toFixed(2)}).`;
}

export class ScatterChart {
  /** @type {Dot[]} by amount */
  dots = [];
  cursor = -1;
  /** @type {Fit | null} */
  fit = null;
  ceiling = 1;

  /** @param {import("./focus.js").Focus} focus */
  constructor(focus) {
    const { loop, tree } = focus;
    this.focus = focus;
    this.rows = loop.view.scatters.map(({ row }) => tree.rows[row]);
    /** Those that the fits are listed for. */
    this.values = loop.values.filter((value) => value.history);
    this.row = this.rows[0];
    this.value = this.values[0];
    this.stepMenu = menu("Step", this.rows.map((row) => tree.label(row)),
      (index) => focus.go({ step: this.rows[index], value: this.value }));
    this.valueMenu = menu("Value", this.values.map((value) => focus.valueText(value)),
      (index) => focus.go({ step: this.row, value: this.values[index] }));
    this.surface = surface((pen, width, height) => this.paint(pen, width, height));
    this.view = element("div", { class: "scatter", tabindex: "0", role: "application",
      "aria-label": "Scatter plot. Arrows move; Enter opens an iteration." }, this.surface.node);
    this.verdict = element("p", { class: "fit" });
    this.readout = readout("Each dot is one sampled iteration. Click one to open it.");
    this.node = card("scatter", "Step against value",
      loop.view.ranks > 1 ? "For the mean rank" : "", [rangeChip(focus)],
      element("div", { class: "pair" }, this.stepMenu, "against", this.valueMenu), this.view,
      this.verdict, this.readout.node);
    this.listen();
    focus.on(["step", "value", "range"], () => this.update());
  }

  /** Takes the reader's step and value, or else those that say most. */
  update() {
    const { loop, tree, step, value: chosen, kept } = this.focus;
    const costs = loop.view.findings
      .filter(({ fit, row }) => fit && this.rows.includes(tree.rows[row ?? -1]));
    const row = step && this.rows.includes(step) ? step : tree.rows[costs[0]?.row ?? this.rows[0].id];
    const { fits, ceiling_ns: ceiling } = loop.view.scatters[this.rows.indexOf(row)];
    const cost = costs.find((finding) => finding.row === row.id);
    const scores = fits.map((fit) => fit?.r2 ?? -1);
    const costValue = cost && loop.values[cost.values[0]];
    const value = (chosen?.history && chosen) ?? costValue ??
      this.values[scores.indexOf(Math.max(...scores))];
    const finding = value === costValue ? cost : undefined;

    Object.assign(this, { row, value, ceiling });
    this.stepMenu.selectedIndex = this.rows.indexOf(row);
    this.valueMenu.selectedIndex = this.values.indexOf(value);
    this.fit = finding?.fit ?? fits[this.values.indexOf(value)];
    this.dots = (loop.sampled?.iteration ?? []).flatMap((iteration, at) => {
      const one = kept.get(String(iteration));
      const [amount, ns] = [one?.amountOf?.(value), one?.timeOf?.(row)];
      return one && amount !== undefined && ns !== undefined && row.sampled?.total_ns[at] !== null ?
        [{ kept: one, amount, ns }] : [];
    }).sort((a, b) => a.amount - b.amount);
    fill(this.verdict, [...this.fitLines(finding), ...this.notes()]);
    this.mark(-1);
  }

  /** @param {import("./profile.js").Finding} [finding] */
  fitLines(finding) {
    if (finding) return [...prose(finding.sentence), " The fit leaves out outliers."];
    if (this.fit) return [fitText(this.fit, this.focus.valueText(this.value))];
    return [this.dots.length ? "No fit: there are too few dots, or one of the two does not vary." :
      "No sampled iteration has both."];
  }

  notes() {
    const above = this.dots.filter(({ ns }) => ns > this.ceiling).length;
    return [above > 0 && ` ${countText(above, "iteration")} above the scale: flagged, not fitted.`,
      this.focus.range && " Dots outside the range are faint, and the fit is of the whole run."];
  }

  /**
   * @param {number} width
   * @param {number} height
   */
  scales(width, height) {
    const within = this.dots.filter(({ ns }) => ns <= this.ceiling);
    const [low, high] = extentOf(within.map(({ amount }) => amount));
    const tallest = 1.05 * extentOf(within.map(({ ns }) => ns))[1] || 1;
    const [left, right, top, bottom] = [PLOT_LEFT + 12, width - 12, 14, height - 24];
    return { low, high, tallest, top, bottom,
      xOf: (/** @type {number} */ amount) =>
        left + clamp(fractionOf(amount, low, high), 0, 1) * (right - left),
      yOf: (/** @type {number} */ ns) => bottom - (ns / tallest) * (bottom - top) };
  }

  /**
   * @param {import("./surface.js").Pen} pen
   * @param {number} width
   * @param {number} height
   */
  paint(pen, width, height) {
    if (!this.dots.length) return;
    const { low, high, tallest, top, bottom, xOf, yOf } = this.scales(width, height);
    for (const { ns, text } of timeTicks(0, tallest, 6)) {
      paintRectangle(pen, "line", PLOT_LEFT, yOf(ns), width, yOf(ns) + 1);
      paintText(pen, text, PLOT_LEFT - 8, yOf(ns), "right");
    }
    const ticks = high > low ? roundTicks(low, high, Math.min(10, width / 80)) : [low];
    const labels = ticks.map(shortNumberText);
    ticks.forEach((x, i) => paintText(pen, new Set(labels).size < labels.length ?
      String(Number(x.toPrecision(12))) : labels[i], xOf(x), height - 8, "center"));
    this.dots.forEach(({ kept, amount, ns }, i) => {
      const [x, y] = [xOf(amount), Math.max(yOf(ns), top - 4)];
      pen.globalAlpha = i === this.cursor ? 1 : this.focus.holds(kept.iteration) ? 0.5 : 0.08;
      pen.fillStyle = themeColour(i === this.cursor ? "ink" : "accent");
      pen.beginPath();
      pen.arc(x, y, i === this.cursor ? 5 : 2.75, 0, 2 * Math.PI);
      if (ns > this.ceiling) paintFlag(pen, i === this.cursor ? "ink" : "alert", x, top, 5);
      else pen.fill();
    });
    pen.globalAlpha = 1;
    const { fit } = this;
    if (!fit) return;
    const ends = [fit.least ?? low, fit.most ?? high].map((x) => clamp(x, low, high))
      .map((x) => `${xOf(x)} ${yOf(fit.base_ns + fit.ns_per_unit * x)}`);
    pen.clip(new Path2D(`M0 ${top}H${width}V${bottom}H0z`));
    paintLine(pen, "alert", new Path2D(`M${ends.join("L")}`));
  }

  /** @param {number} cursor */
  mark(cursor) {
    const dot = this.dots[(this.cursor = cursor)];
    this.readout.say(dot ? `Iteration ${dot.kept.title}: ${this.focus.tree.label(this.row)} ` +
      `${durationText(dot.ns)}, ${this.focus.valueText(this.value)} ${numberText(dot.amount)}` : null);
    this.surface.repaint();
  }

  listen() {
    const { node } = this.surface;
    const open = () => this.dots[this.cursor] &&
      this.focus.go({ iteration: this.dots[this.cursor].kept, show: "timeline" });
    onPointing(node, (at) => {
      const { top, xOf, yOf } = this.scales(node.clientWidth, node.clientHeight);
      const distances = at ? this.dots.map(({ amount, ns }) =>
        Math.hypot(xOf(amount) - at.x, Math.max(yOf(ns), top - 4) - at.y)) : [];
      this.mark(distances.indexOf(Math.min(DOT_REACH, ...distances)));
    }, () => this.cursor, open);
    const walk = (/** @type {number} */ by) => () =>
      this.mark(clamp(this.cursor + by, 0, this.dots.length - 1));
    onKeys(this.view, { ArrowLeft: walk(-1), ArrowRight: walk(1), PageUp: walk(-20),
      PageDown: walk(20), Home: walk(-Infinity), End: walk(Infinity), Enter: open });
  }
}
