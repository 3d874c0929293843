// A loop's rows as a tree, and the colours that they have throughout the page.
import { nameText } from "./text.js";

/** @typedef {import("./profile.js").Row} Row */

/** The colours step-0 and so on in theme.css. */
export const STEP_COLOURS = 8;

/** @param {number[]} numbers */
export function sumOf(numbers) {
  return numbers.reduce((sum, x) => sum + x, 0);
}

/**
 * About how much of its parent's time a row fills: workers run side by side.
 * @param {Row} row
 */
export function wallTime(row, time = row.total_ns) {
  return time / (row.threads?.count || 1);
}

/**
 * How large to draw rows that share `room`. Times added from elsewhere need not lie within their
 * parent's, so they get only what the measured ones leave.
 * @param {number} room
 * @param {Row[]} rows
 * @param {number[]} times
 */
export function fitInto(room, rows, times) {
  const added = rows.map((row, i) => times[i] * ((row.added_ns ?? 0) / row.total_ns));
  const measured = rows.map((row, i) => wallTime(row, times[i] - added[i]));
  const squeeze = (/** @type {number[]} */ parts, /** @type {number} */ space) =>
    (sumOf(parts) > space ? space / sumOf(parts) : 1);
  const ofMeasured = squeeze(measured, room);
  const ofAdded = squeeze(added, Math.max(0, room - sumOf(measured)));
  return rows.map((_, i) => measured[i] * ofMeasured + added[i] * ofAdded);
}

export class Tree {
  /** @param {import("./profile.js").Loop} loop */
  constructor(loop) {
    this.loop = loop;
    this.rows = loop.steps;
    this.root = this.rows[0];
    /** @type {Row[][]} */
    this.children = this.rows.map(() => []);
    for (const row of this.rows) if (row.parent !== null) this.children[row.parent].push(row);
    this.tellingNames = this.countTellingNames();
    this.bands = this.chooseBands();
    this.colours = this.chooseColours();
  }

  /** A band's colour goes to all beneath it, and to a parent that holds nothing else. */
  chooseColours() {
    /** @type {Map<Row, string>} */
    const own = new Map();
    [...this.bands].sort((a, b) => wallTime(b) - wallTime(a)).forEach((band, i) => {
      let top = band;
      while (top.depth > 1 && this.children[top.parent ?? 0].length === 1) {
        top = this.rows[top.parent ?? 0];
      }
      own.set(top, `step-${i}`);
    });
    /** @type {string[]} */
    const colours = [];
    for (const row of this.rows) colours.push(own.get(row) ?? colours[row.parent ?? -1] ?? "rest");
    return colours;
  }

  /**
   * The rows that get a colour: the largest top-level ones. A large one gives way to its
   * children, because a chart of one colour says nothing. One too thin to see gets none.
   */
  chooseBands() {
    const thinnest = 0.01 * (this.root.call_ns.mean ?? 0);
    const largestUnder = (/** @type {Row} */ parent) => this.children[parent.id]
      .filter((row) => (row.iteration_ns.max ?? 0) > thinnest && (row.history || !this.root.history))
      .sort((a, b) => wallTime(b) - wallTime(a));
    let bands = largestUnder(this.root).slice(0, STEP_COLOURS);
    for (;;) {
      const room = STEP_COLOURS + 1 - bands.length;
      const partsOf = (/** @type {Row} */ band) => largestUnder(band).slice(0, room);
      const wide = bands.find((band) => wallTime(band) > 0.15 * this.root.total_ns &&
        sumOf(partsOf(band).map((part) => wallTime(part))) > 0.9 * wallTime(band));
      if (!wide) return bands.sort((a, b) => a.id - b.id);
      bands = [...bands.filter((band) => band !== wide), ...partsOf(wide)];
    }
  }

  /** @param {Row} row */
  parentOf(row) {
    return row.parent === null ? null : this.rows[row.parent];
  }

  /**
   * The rows from beneath the root down to this one.
   * @param {Row} row
   */
  pathOf(row) {
    const path = [];
    for (let at = row; at.parent !== null; at = this.rows[at.parent]) path.push(at);
    return path.reverse();
  }

  /** @param {Row} row */
  pathText(row, limit = 60) {
    return [...this.pathOf(row).slice(0, -1).map(({ name }) => nameText(name)),
      nameText(row.name, limit)].join(" › ");
  }

  /** For each row, how many names at the end of its path tell it from all others. */
  countTellingNames() {
    const counts = this.rows.map(() => 1);
    const groups = [this.rows.slice(1).map((row) => ({ row, above: /** @type {Row} */ (row) }))];
    for (let group = groups.pop(); group; group = groups.pop()) {
      /** @type {Map<string, typeof group>} */
      const alike = new Map();
      for (const one of group) {
        if (!alike.get(one.above.name)?.push(one)) alike.set(one.above.name, [one]);
      }
      for (const same of alike.values()) {
        const deeper = same.length > 1 ? same.filter(({ above }) => above.depth > 1) : [];
        for (const { row } of deeper) counts[row.id]++;
        groups.push(deeper.map(({ row, above }) => ({ row, above: this.rows[above.parent ?? 0] })));
      }
    }
    return counts;
  }

  /**
   * A row's name, after as much of its path as no other row has.
   * @param {Row} row
   */
  label(row) {
    const names = row.depth ? this.pathOf(row).slice(-this.tellingNames[row.id]) : [row];
    return names.map(({ name }) => nameText(name)).join(" › ");
  }

  /**
   * That part of its path alone, and at least its parent.
   * @param {Row} row
   */
  placeText(row) {
    return this.pathOf(row).slice(-Math.max(2, this.tellingNames[row.id]), -1)
      .map(({ name }) => nameText(name)).join(" › ");
  }
}
