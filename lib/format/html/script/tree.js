// A loop's rows as a tree, and the colours that they have throughout the page.
import { nameText } from "./text.js";

/** @typedef {import("./profile.js").Row} Row */

/** The colours step-0 and so on in theme.css. */
export const STEP_COLOURS = 8;

/**
 * About how much of its parent's time a row fills: workers run side by side.
 * @param {Row} row
 */
export function wallTime(row) {
  return row.total_ns / (row.threads?.count || 1);
}

/** @param {Row[]} rows */
export function sumOfWallTimes(rows) {
  return rows.reduce((sum, row) => sum + wallTime(row), 0);
}

export class Tree {
  /**
   * @param {import("./profile.js").Loop} loop
   * @param {import("./profile.js").Run} run
   */
  constructor(loop, run) {
    this.loop = loop;
    this.rows = loop.steps;
    this.root = this.rows[0];
    /** Totals are shown for the mean rank. */
    this.ranks = run.ranks || 1;
    /** @type {Row[][]} */
    this.children = this.rows.map(() => []);
    for (const row of this.rows) if (row.parent !== null) this.children[row.parent].push(row);
    this.bands = this.chooseBands();
    /** @type {string[]} */
    this.colours = [];
    for (const row of this.rows) {
      const band = this.bands.indexOf(row);
      this.colours.push(band < 0 ? this.colours[row.parent ?? -1] ?? "rest" : `step-${band}`);
    }
  }

  /**
   * The rows that get a colour: the largest top-level ones. One that dominates gives way to its
   * children, because a chart of one colour says nothing.
   */
  chooseBands() {
    const largestUnder = (/** @type {Row} */ parent) => this.children[parent.id]
      .filter((row) => row.total_ns > 0 && (row.history || !this.root.history))
      .sort((a, b) => wallTime(b) - wallTime(a));
    let bands = largestUnder(this.root).slice(0, STEP_COLOURS);
    for (;;) {
      const room = STEP_COLOURS + 1 - bands.length;
      const partsOf = (/** @type {Row} */ band) => largestUnder(band).slice(0, room);
      const wide = bands.find((band) => wallTime(band) > 0.3 * this.root.total_ns &&
        sumOfWallTimes(partsOf(band)) > 0.9 * wallTime(band));
      if (!wide) return bands.sort((a, b) => a.id - b.id);
      bands = [...bands.filter((band) => band !== wide), ...partsOf(wide)];
    }
  }

  /** @param {Row} row */
  parentOf(row) {
    return row.parent === null ? null : this.rows[row.parent];
  }

  /**
   * The names from beneath the root down to the row.
   * @param {Row} row
   */
  pathText(row, limit = 60) {
    const names = [nameText(row.name, limit)];
    for (let at = this.parentOf(row); at && at !== this.root; at = this.parentOf(at)) {
      names.unshift(nameText(at.name));
    }
    return names.join(" › ");
  }

  /** @param {number} total */
  perIteration(total) {
    return total / this.loop.iterations;
  }

  /** @param {number} ns */
  share(ns) {
    return ns / this.root.total_ns;
  }
}
