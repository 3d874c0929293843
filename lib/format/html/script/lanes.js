// Boxes in lanes, to zoom and to walk by keyboard: the flame graph and the timelines.
import { button, element, onKeys } from "./dom.js";
import { clamp, paintRectangle, paintText, surface, timeTicks } from "./surface.js";
import { themeColour } from "./theme.js";

/**
 * @typedef {object} Box
 * @property {number} start
 * @property {number} end
 * @property {string} label
 * @property {string} colour
 * @property {boolean} [isPoint] drawn as a diamond
 * @property {() => string} describe
 * @property {() => void} [onPick]
 *
 * @typedef {{title: string, boxes: Box[]}} Lane boxes are in order of their start
 * @typedef {{lane: number, index: number}} Place
 * @typedef {{left: number, right: number, from: number, to: number}} Scale pixels and their span
 */

const LANE_HEIGHT = 22;
const LANES_IN_VIEW = 20;
const LANES_HINT =
  "Click a box or press Enter to zoom, Escape to zoom out. Arrow keys move; + and − zoom.";

/**
 * @param {Scale} scale
 * @param {number} at
 */
function pixelOf({ left, right, from, to }, at) {
  return left + ((at - from) / (to - from)) * (right - left);
}

/**
 * @param {import("./surface.js").Pen} pen
 * @param {string} label
 * @param {number} room
 */
function fitLabel(pen, label, room) {
  const width = pen.measureText(label).width;
  if (width <= room) return label;
  const length = Math.floor((label.length * room) / width) - 2;
  return length > 2 ? `${label.slice(0, length)}…` : "";
}

/**
 * @param {import("./surface.js").Pen} pen
 * @param {Box[]} boxes
 * @param {Scale} scale
 * @param {number} top
 */
function paintLane(pen, boxes, scale, top) {
  const middle = top + LANE_HEIGHT / 2;
  const points = new Set();
  let paintedTo = -Infinity;
  for (const box of boxes) {
    if (box.end < scale.from || box.start > scale.to) continue;
    const left = Math.max(pixelOf(scale, box.start), scale.left);
    const right = Math.min(pixelOf(scale, box.end), scale.right);
    if (box.isPoint) points.add(Math.round(left));
    // Thousands of boxes can share a pixel; the first stands for them all.
    if (box.isPoint || right < paintedTo + 0.5) continue;
    paintedTo = right;
    const gap = right - left > 3 ? 1 : 0;
    paintRectangle(pen, box.colour, left, top + 1, right - gap, top + LANE_HEIGHT - 1);
    if (right - left < 28) continue;
    paintText(pen, fitLabel(pen, box.label, right - left - 12), left + 6, middle, "left", "ink");
  }
  pen.fillStyle = themeColour("muted");
  for (const x of points) pen.fill(new Path2D(`M${x} ${middle - 4}l4 4l-4 4l-4 -4z`));
}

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
  /** @type {Scale} */
  scale = { left: 0, right: 1, from: 0, to: 1 };

  /**
   * @param {string} label
   * @param {boolean} isTimeline with lane titles and a time axis
   */
  constructor(label, isTimeline) {
    this.scale.left = isTimeline ? 128 : 0;
    this.axisHeight = isTimeline ? 22 : 0;
    this.surface = surface((pen, width, height) => this.paint(pen, width, height));
    // The canvas holds only the lanes in view, because browsers limit its size.
    this.extent = element("div", {}, this.surface.node);
    this.view = element("div",
      { class: "lanes", tabindex: "0", role: "application", "aria-label": label }, this.extent);
    this.readout = element("p", { class: "readout", "aria-live": "polite" });
    this.resetButton = button("Zoom out", () => {
      this.view.focus();
      this.zoomTo(0, this.span);
    });
    this.node = element("div", {}, this.view, this.readout);
    this.view.addEventListener("scroll", this.surface.repaint);
    this.listenToPointer();
    this.listenToKeys();
  }

  /**
   * @param {Lane[]} lanes
   * @param {number} span
   */
  show(lanes, span) {
    const heightOf = (/** @type {number} */ count) => `${this.axisHeight + count * LANE_HEIGHT}px`;
    this.lanes = lanes;
    this.span = span || 1;
    this.extent.style.height = heightOf(lanes.length);
    this.view.style.height = heightOf(Math.min(lanes.length, LANES_IN_VIEW));
    this.surface.node.style.height = this.view.style.height;
    this.mark(null);
    this.zoomTo(0, this.span);
  }

  /**
   * @param {import("./surface.js").Pen} pen
   * @param {number} width
   * @param {number} height
   */
  paint(pen, width, height) {
    const { scale } = this;
    scale.right = width;
    const topOf = (/** @type {number} */ lane) =>
      this.axisHeight + lane * LANE_HEIGHT - this.view.scrollTop;
    const ticks = this.axisHeight ? timeTicks(scale.from, scale.to, (width - scale.left) / 90) : [];
    for (const { ns } of ticks) paintRectangle(pen, "line", pixelOf(scale, ns), 0, 0, height);
    this.lanes.forEach(({ title, boxes }, lane) => {
      const top = topOf(lane);
      if (top < -LANE_HEIGHT || top > height) return;
      if (title) paintText(pen, fitLabel(pen, title, scale.left - 8), 0, top + 11, "left");
      paintLane(pen, boxes, scale, top);
    });
    if (this.marked) {
      const box = this.boxAt(this.marked);
      const left = Math.max(pixelOf(scale, box.start), scale.left);
      const right = Math.min(pixelOf(scale, box.end), width);
      pen.strokeStyle = themeColour("ink");
      if (right >= left) pen.strokeRect(left, topOf(this.marked.lane) + 1, right - left, 20);
    }
    pen.clearRect(0, 0, width, this.axisHeight && this.axisHeight - 4);
    for (const { ns, text } of ticks) {
      const x = pixelOf(scale, ns);
      paintText(pen, text, x, 9, x > width - 30 ? "right" : "center");
    }
  }

  /** @param {Place} place */
  boxAt({ lane, index }) {
    return this.lanes[lane].boxes[index];
  }

  /** @param {Place | null} place */
  mark(place) {
    this.marked = place;
    this.readout.textContent = place ? this.boxAt(place).describe() : LANES_HINT;
    this.readout.classList.toggle("hint", !place);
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
      const lane = y < 0 ? -1 : Math.floor((y + this.view.scrollTop) / LANE_HEIGHT);
      const { index, distance } = nearestBox(this.lanes[lane]?.boxes ?? [], timeAt(event));
      this.mark(distance <= 4 * perPixel() ? { lane, index } : null);
    };
    let dragged = 0;
    node.addEventListener("pointerdown", () => (dragged = 0));
    node.addEventListener("pointermove", (event) => {
      if (!event.buttons) return markUnder(event);
      const shift = event.movementX * perPixel();
      dragged += Math.abs(event.movementX);
      return this.zoomTo(scale.from - shift, scale.to - shift);
    });
    node.addEventListener("pointerleave", () => this.view.matches(":focus") || this.mark(null));
    node.addEventListener("click", (event) => {
      if (dragged > 4) return;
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
    if (box.end <= from || box.start >= to) this.zoomTo(box.start, box.start + to - from);
    this.view.scrollTop =
      clamp(this.view.scrollTop, (lane + 1 - LANES_IN_VIEW) * LANE_HEIGHT, lane * LANE_HEIGHT);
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
