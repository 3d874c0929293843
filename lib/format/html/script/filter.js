// Finding rows by a part of their name, or by a path such as solve/cg.
import { element } from "./dom.js";
import { nameText } from "./text.js";

/** @typedef {import("./profile.js").Row} Row */

const LONGEST_NAME = 120;

export class Filter {
  /**
   * @param {import("./tree.js").Tree} tree
   * @param {string} text
   */
  constructor(tree, text) {
    this.whole = text.trim().toLowerCase();
    this.parts = this.whole.split(/[/›]/).map((part) => part.trim()).filter(Boolean);
    /** @type {number[]} by row: how many of the earlier parts its path has, in their order */
    const passed = [];
    const last = this.parts.length - 1;
    this.matches = new Set(tree.rows.filter((row) => {
      const [name, before] = [row.name.toLowerCase(), passed[row.parent ?? -1] ?? 0];
      const hasNext = last >= 0 && name.includes(this.parts[before]);
      passed[row.id] = before + Number(hasNext && before < last);
      // A name may have a slash of its own.
      return (hasNext && before === last) || name.includes(this.whole);
    }));
    /** The matches and the rows around them. */
    this.paths = new Set([...this.matches].flatMap((row) => [tree.root, ...tree.pathOf(row)]));
  }

  /**
   * A row's name, with the part that was asked for marked.
   * @param {Row} row
   * @returns {import("./dom.js").Child[]}
   */
  marked(row) {
    const text = nameText(row.name, LONGEST_NAME);
    if (!this.whole) return [text];
    const wanted = this.matches.has(row) ? [this.whole, ...this.parts.slice(-1)] : this.parts.slice(0, -1);
    const lower = text.toLowerCase();
    const part = lower.length === text.length && wanted.find((one) => lower.includes(one));
    if (!part) return [this.matches.has(row) ? element("mark", {}, text) : text];
    const at = lower.indexOf(part);
    return [text.slice(0, at), element("mark", {}, text.slice(at, at + part.length)),
      text.slice(at + part.length)];
  }
}
