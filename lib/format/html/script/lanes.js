// Boxes in lanes, to zoom and to walk by keyboard: the flame graph and the timelines.
import { fitLabel, LANE_HEIGHT, paintLane, pixelOf } from "./boxes.js";
import { button, element, onKeys, readout } from "./dom.js";
import { clamp, paintDashes, paintLine, paintRectangle, paintText, surface, timeTicks }
  from "./surface.js";

/**
 * @typedef {object} Box
 * @property {number} start
 * @property {number} end
 * @property {string} label
 * @property {string} colour
 * @property {boolean} [isPoint] drawn as a diamond
 * @property {boolean} [isGuilty] marked in red
 * @property {() => string} describe
 * @property {() => void} [onPick]
 *
 * @typedef {{title?: string, total?: string, boxes: Box[]}} Lane boxes are in order of their start
 * @typedef {{lane: number, index: number}} Place
 */

const LANE_TITLE_WIDTH = 180;
const TALLEST_LANES = { screen: 640, paper: 1200 };
/** There, titles go above their lanes. */
const narrowScreen = matchMedia("screen and (width < 760px)");

/**
 * The box that holds `at`, or else the nearest, and how far away it is.
 * @param {Box[]} boxes
 * @param {number} at
 */
function nearestBox(boxes, at) {
  const nearest = { index: -1, distance: Infinity };
  boxes.forEach((box, index) => {
    const distance = Math.max(box.start - at, at - box.end, 0);
    if (distance < nearest.distance) Object.assign(nearest, { index, distance });
  });
  return nearest;
}

export class LaneChart {
  /** @type {Lane[]} */
  lanes = [];
  /** @type {Place | null} */
  marked = null;
  span = 1;
  /** @type {import("./boxes.js").Scale} */
  scale = { left: 0, right: 1, from: 0, to: 1 };
  /** @type {{budget?: number} | undefined} if the chart has a time axis */
  timeline;
  axisHeight = 0;
  /** @type {number[]} of the lanes, beneath the axis */
  tops = [];

  /** @param {string} label */
  constructor(label) {
    this.surface = surface((pen, width, height) => this.paint(pen, width, height));
    // The canvas holds only the lanes in view, because browsers limit its size.
    this.extent = element("div", {}, this.surface.node);
    this.view = element("div",
      { class: "lanes", tabindex: "0", role: "application", "aria-label": label }, this.extent);
    this.readout = readout("Point at a box for its figures, and click it to zoom.");
    this.resetButton = button("Zoom out", () => {
      this.view.focus();
      this.zoomTo(0, this.span);
    });
    this.node = element("div", {}, this.view, this.readout.node);
    this.view.addEventListener("scroll", this.surface.repaint);
    narrowScreen.addEventListener("change", () => this.layOut());
    this.surface.node.addEventListener("themechange", () => this.layOut());
    this.listenToPointer();
    this.listenToKeys();
  }

  /**
   * Starts on the longest guilty box, if there is one.
   * @param {Lane[]} lanes
   * @param {LaneChart["timeline"]} [timeline]
   */
  show(lanes, timeline) {
    this.lanes = lanes;
    this.timeline = timeline;
    this.marked = null;
    /** @type {Place | null} */
    let guiltiest = null;
    let [longest, span] = [0, 0];
    for (const [lane, { boxes }] of lanes.entries()) {
      for (const [index, { start, end, isGuilty }] of boxes.entries()) {
        span = Math.max(span, end);
        if (isGuilty && end - start > longest) [guiltiest, longest] = [{ lane, index }, end - start];
      }
    }
    this.span = span || 1;
    this.layOut();
    this.zoomTo(0, this.span);
    this.view.scrollTop = 0;
    this.mark(guiltiest);
    if (guiltiest) this.walk(0, 0);
  }

  layOut() {
    const onPaper = document.documentElement.classList.contains("printing");
    const titlesAbove = narrowScreen.matches && !onPaper;
    this.axisHeight = this.timeline ? 22 : 0;
    this.scale.left = this.timeline && !titlesAbove ? LANE_TITLE_WIDTH : 0;
    let bottom = 0;
    this.tops = this.lanes.map(({ title }, lane) => {
      const space = !title ? 0 : titlesAbove ? 20 : lane ? 4 : 0;
      return (bottom += space + LANE_HEIGHT) - LANE_HEIGHT;
    });
    const height = this.axisHeight + bottom;
    this.extent.style.height = `${height}px`;
    this.view.style.height = `${Math.min(height, TALLEST_LANES[onPaper ? "paper" : "screen"])}px`;
    this.surface.node.style.height = this.view.style.height;
    this.surface.repaint();
  }

  /**
   * @param {import("./surface.js").Pen} pen
   * @param {Lane} lane
   * @param {number} top
   */
  paintTitle(pen, { title = "", total = "" }, top) {
    const { left } = this.scale;
    if (!left) return paintText(pen, [title, total].filter(Boolean).join(" · "), 0, top - 8, "left");
    paintText(pen, fitLabel(pen, title, left - 16 - pen.measureText(total).width), 0, top + 11, "left");
    return paintText(pen, total, left - 10, top + 11, "right", "ink");
  }

  /**
   * @param {import("./surface.js").Pen} pen
   * @param {number} width
   * @param {number} height
   */
  paint(pen, width, height) {
    const { scale, timeline } = this;
    scale.right = width;
    const topOf = (/** @type {number} */ lane) => this.axisHeight + this.tops[lane] - this.view.scrollTop;
    const ticks = timeline ? timeTicks(scale.from, scale.to, (width - scale.left) / 64) : [];
    for (const { ns } of ticks) paintRectangle(pen, "line", pixelOf(scale, ns), 0, 0, height);
    this.lanes.forEach((lane, at) => {
      if (topOf(at) < -LANE_HEIGHT || topOf(at) > height + LANE_HEIGHT) return;
      if (lane.title) this.paintTitle(pen, lane, topOf(at));
      paintLane(pen, lane.boxes, scale, topOf(at));
    });
    const box = this.marked && this.boxAt(this.marked);
    if (this.marked && box && box.end >= scale.from && box.start <= scale.to) {
      const inset = box.isGuilty ? 2.5 : 0.5;
      const left = Math.max(pixelOf(scale, box.start), scale.left) + inset;
      const right = Math.max(Math.min(pixelOf(scale, box.end), width) - inset, left);
      const top = topOf(this.marked.lane) + inset;
      paintLine(pen, "ink", new Path2D(`M${left} ${top}H${right}v${LANE_HEIGHT - 2 * inset}H${left}z`), 1);
    }
    pen.clearRect(0, 0, width, this.axisHeight && this.axisHeight - 4);
    const budget = pixelOf(scale, timeline?.budget ?? NaN);
    if (budget >= scale.left && budget <= width) {
      paintDashes(pen, `M${budget} ${this.axisHeight - 4}V${height}`);
      paintText(pen, "budget", budget, 9, "center", "alert");
    }
    for (const { ns, text } of ticks) {
      const x = pixelOf(scale, ns);
      if (!(Math.abs(x - budget) < 44)) paintText(pen, text, x, 9, "center");
    }
  }

  /** @param {Place} place */
  boxAt({ lane, index }) {
    return this.lanes[lane].boxes[index];
  }

  /** @param {Place | null} place */
  mark(place) {
    this.marked = place;
    this.readout.say(place && this.boxAt(place).describe());
    this.surface.repaint();
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  zoomTo(from, to) {
    const length = clamp(to - from, 1, this.span);
    this.scale.from = clamp(from, 0, this.span - length);
    this.scale.to = this.scale.from + length;
    this.resetButton.disabled = length >= this.span;
    this.surface.repaint();
  }

  /**
   * @param {number} factor
   * @param {number} [centre] stays where it is
   */
  zoomBy(factor, centre) {
    const { from, to } = this.scale;
    const box = this.marked && this.boxAt(this.marked);
    centre ??= clamp(box ? (box.start + box.end) / 2 : (from + to) / 2, from, to);
    this.zoomTo(centre - (centre - from) / factor, centre + (to - centre) / factor);
  }

  pick() {
    const box = this.marked && this.boxAt(this.marked);
    if (box && box.end > box.start) this.zoomTo(box.start, box.end);
    box?.onPick?.();
  }

  listenToPointer() {
    const { node } = this.surface;
    const { scale } = this;
    const perPixel = () => (scale.to - scale.from) / (scale.right - scale.left);
    const timeAt = (/** @type {MouseEvent} */ event) =>
      scale.from + (event.offsetX - scale.left) * perPixel();
    const markUnder = (/** @type {MouseEvent} */ event) => {
      const y = event.offsetY - this.axisHeight;
      const lane = y < 0 ? -1 : this.tops.findIndex((top) => y + this.view.scrollTop < top + LANE_HEIGHT);
      const { index, distance } = nearestBox(this.lanes[lane]?.boxes ?? [], timeAt(event));
      this.mark(distance <= 8 * perPixel() ? { lane, index } : null);
    };
    let [dragged, lastX] = [0, 0];
    node.addEventListener("pointerdown", (event) => ([dragged, lastX] = [0, event.clientX]));
    node.addEventListener("pointermove", (event) => {
      if (!event.buttons) return markUnder(event);
      const shift = (event.clientX - lastX) * perPixel();
      dragged += Math.abs(event.clientX - lastX);
      lastX = event.clientX;
      return this.zoomTo(scale.from - shift, scale.to - shift);
    });
    node.addEventListener("pointerleave", () => this.view.matches(":focus") || this.mark(null));
    node.addEventListener("click", (event) => {
      if (dragged > 8) return;
      markUnder(event);
      this.pick();
    });
    node.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoomBy(2 ** clamp(-event.deltaY / 100, -1, 1), timeAt(event));
    }, { passive: false });
  }

  /**
   * Moves the mark, and scrolls and pans to keep it in view.
   * @param {number} down lanes
   * @param {number} across boxes
   */
  walk(down, across) {
    const place = this.marked ?? { lane: 0, index: 0 };
    const lane = clamp(place.lane + (this.marked ? down : 0), 0, this.lanes.length - 1);
    const { boxes } = this.lanes[lane];
    const { start, end } = this.boxAt(place);
    const index = lane === place.lane
      ? clamp(place.index + across, 0, boxes.length - 1)
      : nearestBox(boxes, start + (end - start) / 1e6).index;
    const box = boxes[index];
    const { from, to } = this.scale;
    if (box.end < from || box.start > to) this.zoomTo(box.start, box.start + to - from);
    const room = parseFloat(this.view.style.height) - this.axisHeight;
    this.view.scrollTop =
      clamp(this.view.scrollTop, this.tops[lane] + LANE_HEIGHT - room, this.tops[lane]);
    this.mark({ lane, index });
  }

  listenToKeys() {
    onKeys(this.view, {
      ArrowUp: () => this.walk(-1, 0),
      ArrowDown: () => this.walk(1, 0),
      ArrowLeft: () => this.walk(0, -1),
      ArrowRight: () => this.walk(0, 1),
      Home: () => this.walk(0, -Infinity),
      End: () => this.walk(0, Infinity),
      Enter: () => this.pick(),
      Escape: () => this.zoomTo(0, this.span),
      "+": () => this.zoomBy(2),
      "=": () => this.zoomBy(2),
      "-": () => this.zoomBy(0.5),
    });
  }
}
