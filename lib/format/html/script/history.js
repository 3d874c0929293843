// "Over the run": iteration time and the strips beneath it, with one cursor and one range.
import { rangeChip } from "./chip.js";
import { button, card, choice, element, fill, onKeys } from "./dom.js";
import { causeText } from "./kept.js";
import { stackLegend } from "./legend.js";
import { Stack, STACK_FOOT, STACK_TOP } from "./stack.js";
import { memoryStrip, valueStrip } from "./strips.js";
import { clamp, paintRectangle, surface } from "./surface.js";
import { numberText } from "./text.js";

/**
 * @typedef {import("./profile.js").Value} Value
 * @typedef {import("./profile.js").Memory} Memory
 */

const VALUES_PLOTTED = 3;
/** In pixels: how far a pointer moves before it drags, and how near a spike it takes it. */
const LEAST_DRAG = 8;
const SPIKE_REACH = { mouse: 12, finger: 22 };

export class HistoryChart {
  /** The point under the pointer or the keyboard's cursor, or -1. */
  cursor = -1;
  /** The other end of the points being chosen, or -1. */
  anchor = -1;
  /** @type {"usual" | "full"} */
  scale = "usual";
  /** @type {Map<Value | Memory, {node: HTMLElement, update: () => void}>} */
  plots = new Map();

  /**
   * @param {import("./focus.js").Focus} focus
   * @param {import("./course.js").Course} course
   */
  constructor(focus, course) {
    const { loop } = focus;
    this.focus = focus;
    this.course = course;
    this.stack = new Stack(focus, course);
    this.surface = surface((pen, width, height) => {
      this.stack.paint(pen, width, height, this.range, this.stack.heights(this.range)[this.scale]);
      this.paintCursor(pen, width, STACK_TOP, height - STACK_FOOT);
    });
    this.legend = element("div", { class: "legend", "aria-live": "polite" });
    this.body = element("div", { class: "history", tabindex: "0", role: "application",
      "aria-label": "Iteration time. Arrows move, and with Shift choose a range. Enter zooms to " +
        "it or opens an iteration; plus and minus zoom; N goes to the next spike." },
    this.surface.node, this.legend);
    const scales = choice("Scale", ["Usual times", "All times"], (index) => {
      this.scale = index ? "full" : "usual";
      this.surface.repaint();
    });
    scales.choose(0);
    const pooled = [course.width > 1 && `every ${numberText(course.width)} iterations`,
      loop.view.ranks > 1 && "all ranks"].filter(Boolean).join(" on ");
    this.node = card("history", "Over the run",
      pooled ? `Mean of ${pooled} by step, with the slowest behind it` :
        "Time of each iteration, by step", [rangeChip(focus), scales.node], this.body,
      course.isShort && element("p", { class: "notice" }, "History reaches iteration " +
        `${numberText(course.endsOf(course.whole)[1])}. The job had run further.`),
      element("p", { class: "hint" }, "Drag across the chart to zoom.",
        element("span", { class: "keys" }, " Keys: ← → move, Shift chooses a range and Enter " +
          "zooms to it, + − zoom, N finds the next spike, Escape shows the whole run.")));

    this.plotTellingValues();
    if (loop.memory && loop.memory.course.length > 1) {
      this.addPlot(loop.memory, memoryStrip(course, loop.memory));
    }
    this.listenToPointer(this.surface.node);
    this.listenToKeys();
    focus.on(["range"], () => {
      const { usual, full } = this.stack.heights(this.range);
      scales.node.hidden = !(full > usual);
      this.anchor = -1;
      this.moveCursor(this.cursor < this.range.from || this.cursor > this.range.to ? -1 : this.cursor);
    });
  }

  get range() {
    return this.focus.range ?? this.course.whole;
  }

  /** The points being chosen, or the cursor's, or else all that show. */
  get reading() {
    const { cursor, anchor } = this;
    if (cursor < 0) return { range: this.range };
    if (anchor >= 0) return { range: { from: Math.min(anchor, cursor), to: Math.max(anchor, cursor) } };
    const single = this.stack.leaper(cursor);
    return { range: { from: cursor, to: cursor }, single: single?.timeOf && single };
  }

  /** The iteration that a click would open. */
  get target() {
    return this.anchor < 0 ? this.stack.opens.get(this.cursor) : undefined;
  }

  /** Plots a few values: those that findings name, then those that vary. */
  plotTellingValues() {
    const { values, view } = this.focus.loop;
    const named = view.findings.flatMap((finding) => finding.values.slice(0, 1).map((i) => values[i]));
    [...new Set([...named, ...values.filter((value) => value.stddev), ...values])]
      .filter((value) => value.history && value.samples).slice(0, VALUES_PLOTTED)
      .forEach((value) => this.togglePlot(value));
  }

  /** @param {Value} value */
  togglePlot(value) {
    this.plots.get(value)?.node.remove();
    if (this.plots.delete(value) || !value.history) return;
    this.addPlot(value, valueStrip(this.course, this.focus.valueText(value), value, value.history));
  }

  /**
   * @param {Value | Memory} subject
   * @param {import("./strips.js").Strip} strip
   */
  addPlot(subject, strip) {
    const plot = surface((pen, width, height) => {
      strip.paint(pen, width, height, this.range);
      this.paintCursor(pen, width, 0, height);
    });
    const legend = element("div", { class: "legend" });
    const update = () => {
      fill(legend, [strip.legend(this.reading)]);
      plot.repaint();
    };
    const node = element("div", { class: "plot" }, plot.node, legend);
    this.plots.set(subject, { node, update });
    this.body.append(node);
    this.listenToPointer(plot.node);
    update();
  }

  /**
   * @param {import("./surface.js").Pen} pen
   * @param {number} width
   * @param {number} top
   * @param {number} bottom
   */
  paintCursor(pen, width, top, bottom) {
    if (this.cursor < 0) return;
    const { ofPoint } = this.course.axis(this.range, width);
    const { from, to } = this.reading.range;
    if (this.anchor >= 0) paintRectangle(pen, "veil", ofPoint(from), top, ofPoint(to + 1), bottom);
    else paintRectangle(pen, "ink", ofPoint(from + 0.5), top, ofPoint(from + 0.5) + 1, bottom);
  }

  /** @param {number} cursor */
  moveCursor(cursor) {
    this.cursor = cursor;
    const { reading, target } = this;
    const cause = reading.single?.outlier?.cause ?? "unknown";
    fill(this.legend, [...stackLegend(this.stack, reading), element("p", { class: "action" },
      target !== undefined && button(`Open iteration ${target.title}`, () => this.act(), "link"),
      cause !== "unknown" && element("small", {}, causeText(cause)))]);
    this.body.classList.toggle("opens", target !== undefined);
    this.surface.repaint();
    for (const { update } of this.plots.values()) update();
  }

  /** Zooms to the chosen points, or opens the iteration under the cursor. */
  act() {
    const { reading: { range }, target, anchor } = this;
    if (target) this.focus.go({ iteration: target, show: "timeline" });
    if (anchor < 0) return;
    this.anchor = -1;
    this.moveCursor(-1);
    this.focus.go({ range });
  }

  /** @param {HTMLCanvasElement} canvas */
  listenToPointer(canvas) {
    const axis = () => this.course.axis(this.range, canvas.clientWidth);
    const pointNear = (/** @type {PointerEvent} */ { offsetX: x, offsetY: y, pointerType }) => {
      const { perPoint, ofPoint, pointAt } = axis();
      const reach = pointerType === "mouse" ? SPIKE_REACH.mouse : SPIKE_REACH.finger;
      // Lesser leaps can be many, so they leave the lower half of the chart to their neighbours.
      const isHigh = canvas === this.surface.node && y < canvas.clientHeight / 2;
      const spikes = isHigh ? this.stack.leaps : this.stack.peaks;
      // Among those in reach a taller one wins, unless the pointer is right on another.
      const near = (/** @type {number} */ pixels) => spikes.find((peak) =>
        pointAt(ofPoint(peak + 0.5)) === peak &&
        Math.abs(ofPoint(peak + 0.5) - x) <= Math.max(pixels, perPoint / 2));
      return near(perPoint > 4 ? 0 : reach) ?? near(reach) ?? pointAt(x);
    };
    /** @type {{x: number, cursor: number} | null} */
    let press = null;
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button) return;
      press = { x: event.offsetX, cursor: this.cursor };
      canvas.setPointerCapture(event.pointerId);
      this.anchor = -1;
      this.moveCursor(pointNear(event));
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!press) this.anchor = -1;
      else if (Math.abs(event.offsetX - press.x) > LEAST_DRAG) this.anchor = axis().pointAt(press.x);
      this.moveCursor(this.anchor < 0 ? pointNear(event) : axis().pointAt(event.offsetX));
    });
    canvas.addEventListener("pointerup", ({ pointerType }) => {
      // A finger cannot hover, so its first tap only reads.
      const acts = pointerType === "mouse" || this.anchor >= 0 || press?.cursor === this.cursor;
      if (press && acts) this.act();
      press = null;
    });
    const leave = () => {
      press = null;
      this.anchor = -1;
      this.moveCursor(-1);
    };
    canvas.addEventListener("pointercancel", leave);
    canvas.addEventListener("pointerleave", ({ pointerType }) => pointerType === "mouse" && leave());
  }

  listenToKeys() {
    const { course, focus } = this;
    const length = () => this.range.to - this.range.from + 1;
    const step = (/** @type {number} */ by) => (/** @type {KeyboardEvent} */ { shiftKey }) => {
      const { from, to } = this.range;
      if (!shiftKey) this.anchor = -1;
      else if (this.anchor < 0) this.anchor = Math.max(this.cursor, from);
      this.moveCursor(clamp((this.cursor < 0 ? from - 1 : this.cursor) + by, from, to));
    };
    const zoom = (/** @type {number} */ factor) => () => {
      const centre = this.cursor < 0 ? (this.range.from + this.range.to) / 2 : this.cursor;
      focus.go({ range: course.rangeAround(centre, length() / factor) });
    };
    const nextSpike = () => {
      const spikes = this.stack.leaps.filter((peak) => peak >= this.range.from && peak <= this.range.to)
        .sort((a, b) => a - b);
      this.anchor = -1;
      this.moveCursor(spikes.find((peak) => peak > this.cursor) ?? spikes[0] ?? this.cursor);
    };
    onKeys(this.body, {
      ArrowLeft: step(-1),
      ArrowRight: step(1),
      PageUp: step(-20),
      PageDown: step(20),
      Home: step(-Infinity),
      End: step(Infinity),
      Enter: () => this.act(),
      "+": zoom(2),
      "=": zoom(2),
      "-": zoom(0.5),
      n: nextSpike,
      N: nextSpike,
      Escape: () => {
        if (this.anchor < 0 && focus.range) focus.go({ range: null });
        this.anchor = -1;
        this.moveCursor(-1);
      },
    });
  }
}
