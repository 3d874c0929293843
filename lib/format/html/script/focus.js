// What the reader is looking at in one loop. Sections change it, and all of them follow.
import { loopKey, stepKey, stepOfKey, writeAddress } from "./address.js";
import { Course, pool } from "./course.js";
import { keptIterations } from "./kept.js";
import { nameText } from "./text.js";
import { Tree } from "./tree.js";

/**
 * @typedef {import("./address.js").Address} Address
 * @typedef {import("./profile.js").Row} Row
 * @typedef {import("./course.js").Range} Range
 * @typedef {{step?: Row, value?: import("./profile.js").Value,
 *   iteration?: import("./kept.js").Kept, range?: Range | null, show?: string}} Move
 */

/** @param {string} id a section's */
export function showSection(id) {
  const section = document.getElementById(id);
  const control = section?.querySelector('[tabindex="0"]');
  section?.scrollIntoView();
  if (control instanceof HTMLElement) control.focus({ preventScroll: true });
}

export class Focus {
  /** @type {Address | null} */
  address = null;
  /** @type {[(keyof Address)[], () => void][]} */
  followers = [];
  /** @type {Row | undefined} */
  step;
  /** @type {import("./profile.js").Value | undefined} */
  value;
  /** @type {Range | null} null for the whole run */
  range = null;

  /** @param {import("./profile.js").Loop} loop */
  constructor(loop) {
    this.loop = loop;
    this.tree = new Tree(loop);
    const series = !loop.implicit && this.tree.root.history;
    this.course = series && series.sum.length ? new Course(loop, series) : null;
    this.kept = keptIterations(loop);
  }

  /**
   * Runs the action when the loop is first shown, and whenever one of the fields changes.
   * @param {(keyof Address)[]} fields
   * @param {() => void} action
   */
  on(fields, action) {
    this.followers.push([fields, action]);
  }

  /** @param {Address} address */
  follow(address) {
    const before = this.address;
    const [first, last] = (address.range ?? "").split("-").map(Number);
    this.address = address;
    this.step = address.step === undefined ? undefined : stepOfKey(this.tree, address.step);
    this.value = this.loop.values.find(({ name }) => encodeURIComponent(name) === address.value);
    this.range = this.course?.rangeOver(first, last) ?? null;
    for (const [fields, action] of this.followers) {
      if (!before || fields.some((field) => before[field] !== address[field])) action();
    }
  }

  /**
   * @param {Move} move
   * @param {boolean} isSlight whether Back passes over it
   */
  go({ step, value, iteration, range, show }, isSlight = false) {
    const address = { loop: loopKey(this.loop), ...this.address, show };
    if (step) address.step = stepKey(this.tree, step);
    if (value) address.value = encodeURIComponent(value.name);
    if (iteration) address.iteration = iteration.key;
    if (range !== undefined) address.range = range ? this.course?.keyOf(range) : undefined;
    writeAddress(address, isSlight);
    this.follow(address);
    if (show) showSection(show);
  }

  /**
   * A row's figures in the range, or null if history cannot give them.
   * @param {Row} row
   * @returns {Pick<import("./profile.js").RowView, "share" | "time_ns">
   *   & {self_ns: number | null, ran?: number, max_ns?: number} | null}
   */
  figuresOf(row) {
    return this.course && this.range ? this.course.figures(row, this.range) : row.view;
  }

  /**
   * What to call a value's figure for an iteration, which is the sum of its samples there.
   * @param {import("./profile.js").Value} value
   */
  valueText({ name, samples, history: series }) {
    const { loop, course } = this;
    const without = course && series ?
      pool(course.series, course.whole).count - pool(series, course.whole).count : 0;
    return nameText(name) + (samples > loop.iterations - without ? " (summed)" : "");
  }

  /** @param {number} iteration */
  holds(iteration) {
    const point = this.course?.pointOf(iteration) ?? 0;
    return !this.range || (point >= this.range.from && point <= this.range.to);
  }
}
