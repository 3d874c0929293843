// The rows as a table that sorts, collapses and filters.
import { stepColumns } from "./columns.js";
import { button, card, element, onKeys, swatch } from "./dom.js";
import { clamp } from "./surface.js";
import { nameText } from "./text.js";

/** @typedef {import("./profile.js").Row} Row */

/** A larger tree starts with its deepest levels collapsed. */
const ROWS_OPEN_AT_FIRST = 2500;
/** The browser lays out only the groups in view. A group for each line makes Tab very slow. */
const LINES_IN_GROUP = 128;
const IN_ORDER_OF_CALLS = -1;

export class StepTable {
  /** @type {Set<Row>} */
  collapsed = new Set();
  /** @type {Map<Row, HTMLElement>} made when first shown */
  lines = new Map();
  /** @type {Row[]} */
  shown = [];
  sorting = { column: IN_ORDER_OF_CALLS, descending: true };

  /**
   * @param {import("./tree.js").Tree} tree
   * @param {HTMLElement} aside
   * @param {(row: Row) => void} onSelect
   */
  constructor(tree, aside, onSelect) {
    this.tree = tree;
    this.onSelect = onSelect;
    this.selected = tree.root;
    this.columns = stepColumns(tree);
    this.headers = [{ title: "Step", help: "In order of first call" }, ...this.columns]
      .map(({ title, help }, i) => element("th", { role: "columnheader", title: help },
        button(title, () => this.sortBy(i - 1))));
    this.head = element("thead", {}, element("tr", { role: "row" }, ...this.headers));
    this.filter = element("input",
      { type: "search", placeholder: "Filter", "aria-label": "Filter steps by name" });
    this.table = element("table", { class: "steps", role: "treegrid", "aria-label": "Steps",
      style: `--figures: ${this.columns.length - 1}` }, this.head);
    const tools = [this.filter, button("Expand all", () => this.collapseFrom(Infinity)),
      button("Collapse all", () => this.collapseFrom(1))];
    const caption = tree.loop.implicit ? "Time, self and calls are totals" :
      "Time, self and calls are per iteration";
    this.node = card("steps", "Steps",
      caption + (tree.loop.view.ranks > 1 ? ", for the mean rank" : ""),
      tools, element("div", { class: "split" },
        element("div", { class: "scroll" }, this.table), aside));

    this.filter.addEventListener("input", () => this.refresh());
    const depths = tree.rows.map((row) => row.depth).sort((a, b) => a - b);
    this.collapseFrom(Math.max(1, (depths[ROWS_OPEN_AT_FIRST] ?? Infinity) - 1));
  }

  /** @param {Row} row */
  makeLine(row) {
    const toggle = element("span", { class: "toggle" });
    const name = element("td", { role: "gridcell", style: `--depth: ${row.depth}` }, toggle,
      swatch(this.tree.colours[row.id]), element("span", { class: "name" }, nameText(row.name)),
      (row.kind === "mark" || row.kind === "loop") && element("small", {}, row.kind),
      row.wait === true && element("small", {}, "wait"),
      row.open_calls !== undefined && element("small", {}, "open"));
    const figures = this.columns.map(({ figure, text }) => {
      const number = figure(row);
      return element("td", { role: "gridcell" }, typeof number === "number" ? text(number) : "–");
    });
    figures[0].style.setProperty("--share", String(clamp(row.view.share ?? 0, 0, 1)));
    figures[0].className = "share";
    const line = element("tr", { role: "row", "aria-level": String(row.depth + 1) }, name,
      ...figures);
    line.addEventListener("click", (event) => {
      if (event.target === toggle) this.setOpen(row, this.collapsed.has(row));
      this.select(row, true);
    });
    line.addEventListener("dblclick", (event) => {
      if (event.target !== toggle) this.setOpen(row, this.collapsed.has(row));
    });
    this.lines.set(row, line);
    return line;
  }

  /** The rows that match the filter and their ancestors, or null if there is no filter. */
  filtered() {
    const wanted = this.filter.value.trim().toLowerCase();
    if (!wanted) return null;
    const kept = new Set();
    for (const row of [...this.tree.rows].reverse()) {
      if (kept.has(row) || row.name.toLowerCase().includes(wanted)) {
        kept.add(row).add(this.tree.parentOf(row));
      }
    }
    return kept;
  }

  /** @param {Row} parent */
  sortedChildren(parent) {
    const children = [...this.tree.children[parent.id]];
    const { column, descending } = this.sorting;
    if (column === IN_ORDER_OF_CALLS) return children;
    const figure = (/** @type {Row} */ row) => this.columns[column].figure(row) ?? -1;
    return children.sort((a, b) => (descending ? -1 : 1) * (figure(a) - figure(b)));
  }

  refresh() {
    const kept = this.filtered();
    const isOpen = (/** @type {Row} */ row) => kept !== null || !this.collapsed.has(row);
    const waiting = [this.tree.root];
    this.shown = [];
    for (let row = waiting.pop(); row; row = waiting.pop()) {
      this.shown.push(row);
      if (!isOpen(row)) continue;
      for (const child of this.sortedChildren(row).reverse()) {
        if (!kept || kept.has(child)) waiting.push(child);
      }
    }
    const hadFocus = this.lines.get(this.selected) === document.activeElement;
    this.showLines(this.shown.map((row) => {
      const line = this.lines.get(row) ?? this.makeLine(row);
      if (this.tree.children[row.id].length) line.setAttribute("aria-expanded", `${isOpen(row)}`);
      return line;
    }));
    this.select(this.shown.includes(this.selected) ? this.selected : this.tree.root, hadFocus);
  }

  /** @param {HTMLElement[]} lines */
  showLines(lines) {
    while (this.head.nextSibling) this.head.nextSibling.remove();
    for (let first = 0; first < lines.length; first += LINES_IN_GROUP) {
      const group = lines.slice(first, first + LINES_IN_GROUP);
      const body = element("tbody", { style: `--lines: ${group.length}` }, ...group);
      this.listenToKeys(body);
      this.table.append(body);
    }
  }

  /**
   * Only the selected line is a tab stop; arrow keys reach the others.
   * @param {Row} row
   * @param {boolean} takeFocus
   */
  select(row, takeFocus) {
    this.lines.get(this.selected)?.removeAttribute("aria-selected");
    this.lines.get(this.selected)?.removeAttribute("tabindex");
    this.selected = row;
    const line = this.lines.get(row);
    line?.setAttribute("aria-selected", "true");
    line?.setAttribute("tabindex", "0");
    if (takeFocus) line?.focus();
    this.onSelect(row);
  }

  /**
   * Selects a row even if it is hidden.
   * @param {Row} row
   * @param {boolean} takeFocus
   */
  reveal(row, takeFocus) {
    if (!this.shown.includes(row)) {
      for (let at = this.tree.parentOf(row); at; at = this.tree.parentOf(at)) {
        this.collapsed.delete(at);
      }
      this.filter.value = "";
      this.refresh();
    }
    this.select(row, takeFocus);
  }

  /**
   * @param {Row} row
   * @param {boolean} open
   */
  setOpen(row, open) {
    if (open) this.collapsed.delete(row);
    else this.collapsed.add(row);
    this.refresh();
  }

  /** @param {number} depth */
  collapseFrom(depth) {
    this.collapsed = new Set(this.tree.rows.filter((row) => row.depth >= depth));
    this.refresh();
  }

  /** @param {number} column */
  sortBy(column) {
    const descending = column !== this.sorting.column || !this.sorting.descending;
    this.sorting = { column, descending };
    for (const header of this.headers) header.removeAttribute("aria-sort");
    if (column !== IN_ORDER_OF_CALLS) {
      this.headers[column + 1].setAttribute("aria-sort", descending ? "descending" : "ascending");
    }
    this.refresh();
  }

  /** @param {HTMLElement} body */
  listenToKeys(body) {
    const move = (/** @type {number} */ by) => this.select(
      this.shown[clamp(this.shown.indexOf(this.selected) + by, 0, this.shown.length - 1)], true);
    const isOpen = () => this.lines.get(this.selected)?.getAttribute("aria-expanded") === "true";
    const toggle = () => this.setOpen(this.selected, !isOpen());
    onKeys(body, {
      ArrowUp: () => move(-1),
      ArrowDown: () => move(1),
      PageUp: () => move(-15),
      PageDown: () => move(15),
      Home: () => move(-Infinity),
      End: () => move(Infinity),
      ArrowRight: () => (isOpen() ? move(1) : toggle()),
      ArrowLeft: () => (isOpen() ? toggle() :
        this.select(this.tree.parentOf(this.selected) ?? this.selected, true)),
      Enter: toggle,
      " ": toggle,
    });
  }
}
