// The rows as a tree or a flat list, to sort, collapse and filter.
import { rangeChip } from "./chip.js";
import { columnNotes, stepColumns } from "./columns.js";
import { button, card, choice, element, fill, onKeys, swatch } from "./dom.js";
import { Filter } from "./filter.js";
import { clamp } from "./surface.js";
import { countText } from "./text.js";

/** @typedef {import("./profile.js").Row} Row */

/** A larger tree starts with its deepest levels collapsed. */
const ROWS_OPEN_AT_FIRST = 2500;
/** Lines are made a group at a time, as it nears the view. */
const LINES_IN_GROUP = 128;
const BY_FIRST_CALL = "Step";

/** @param {Row} row */
function rowTags({ kind, wait, open_calls: open }) {
  return [(kind === "mark" || kind === "loop") && kind, wait === true && "wait",
    open !== undefined && "still open"].map((tag) => tag && element("small", {}, tag));
}

export class StepTable {
  /** @type {Set<Row>} */
  collapsed = new Set();
  /** @type {Map<Row, HTMLElement>} those made so far */
  lines = new Map();
  /** @type {Row[]} */
  shown = [];
  /** @type {HTMLElement[]} */
  groups = [];
  /** @type {import("./columns.js").StepColumn[]} */
  columns = [];
  isFlat = false;
  sorting = { title: BY_FIRST_CALL, descending: true };

  /**
   * @param {import("./focus.js").Focus} focus
   * @param {HTMLElement} aside
   */
  constructor(focus, aside) {
    const { tree, loop } = focus;
    this.focus = focus;
    this.tree = tree;
    /** The one line that Tab stops at; arrow keys reach the others. */
    this.current = tree.root;
    this.filter = new Filter(tree, "");
    this.head = element("thead");
    this.table = element("table", { class: "steps", role: "treegrid", "aria-label": "Steps" });
    this.scroller = element("div", { class: "scroll" }, this.table);
    this.observer = new IntersectionObserver((entries) => entries.forEach(({ isIntersecting, target }) =>
      isIntersecting && this.fillGroup(this.groups.findIndex((group) => group === target))),
    { root: this.scroller, rootMargin: "1000px" });
    this.input = element("input",
      { type: "search", placeholder: "Filter by name or path", "aria-label": "Filter steps" });
    this.status = element("p", { class: "status", "aria-live": "polite" });
    this.notes = element("p", { class: "hint" });
    this.shapes = choice("Shape", ["Tree", "Flat list"], (index) => {
      this.isFlat = index === 1;
      this.sortBy(this.isFlat ? "Self" : BY_FIRST_CALL, true);
    });
    this.shapes.press(0);
    this.folds = [button("Expand all", () => this.collapseFrom(Infinity)),
      button("Collapse all", () => this.collapseFrom(1))];
    const caption = loop.implicit ? "Totals" : "Per iteration";
    this.node = card("steps", "Steps", caption + (loop.view.ranks > 1 ? ", for the mean rank" : ""),
      [rangeChip(focus), this.input, ...this.folds, this.shapes.node],
      element("div", { class: "split" },
        element("div", {}, this.status, this.scroller, this.notes), aside));

    const depths = tree.rows.map((row) => row.depth).sort((a, b) => a - b);
    const depth = Math.max(1, (depths[ROWS_OPEN_AT_FIRST] ?? Infinity) - 1);
    this.collapsed = new Set(tree.rows.filter((row) => row.depth >= depth));
    this.input.addEventListener("input", () => {
      this.filter = new Filter(tree, this.input.value);
      this.refresh();
      this.scroller.scrollTop = 0;
    });
    addEventListener("beforeprint", () => this.groups.forEach((_, at) => this.fillGroup(at)));
    focus.on(["range"], () => this.refresh());
    focus.on(["step"], () => this.reveal(focus.step ?? tree.root));
    focus.on(["show"], () => focus.address?.show === "steps" && this.reveal(focus.step ?? tree.root));
  }

  /** @param {Row} row */
  isOpen(row) {
    return this.filter.whole !== "" || !this.collapsed.has(row);
  }

  /** @param {Row} row */
  makeLine(row) {
    const { tree, isFlat } = this;
    const toggle = element("span", { class: "toggle" });
    const name = element("td", { role: "gridcell", style: `--depth: ${isFlat ? 0 : row.depth}` },
      !isFlat && toggle, swatch(tree.colours[row.id]), element("span", {},
        element("span", { class: "name" }, ...this.filter.marked(row)), ...rowTags(row),
        isFlat && row.depth > 1 && element("small", { class: "place" }, `in ${tree.placeText(row)}`)));
    const numbers = this.columns.map(({ figure }) => figure(row) ?? NaN);
    const figures = this.columns.map(({ text }, i) =>
      element("td", { role: "gridcell" }, Number.isNaN(numbers[i]) ? "–" : text(numbers[i])));
    figures[0].style.setProperty("--share", String(clamp(numbers[0] || 0, 0, 1)));
    figures[0].className = "share";
    const line = element("tr", { role: "row", "aria-level": String(isFlat ? 1 : row.depth + 1) },
      name, ...figures);
    if (!isFlat && tree.children[row.id].length) {
      line.setAttribute("aria-expanded", String(this.isOpen(row)));
    }
    line.addEventListener("click", (event) => {
      this.select(row, false);
      if (event.target === toggle || event.detail === 2) this.setOpen(row, !this.isOpen(row));
    });
    this.lines.set(row, line);
    return line;
  }

  /** @param {Row[]} rows */
  sorted(rows) {
    const column = this.columns.find(({ title }) => title === this.sorting.title);
    if (!column) return [...rows];
    const sign = this.sorting.descending ? -1 : 1;
    const keys = new Map(rows.map((row) => [row, sign * (column.figure(row) ?? NaN)]));
    // Rows without the figure come last, either way.
    const keyOf = (/** @type {Row} */ row) =>
      (Number.isNaN(keys.get(row)) ? Number.MAX_VALUE : keys.get(row) ?? 0);
    return [...rows].sort((a, b) => keyOf(a) - keyOf(b));
  }

  listRows() {
    const { tree, filter } = this;
    if (this.isFlat || !filter.matches.size) return this.sorted([...filter.matches]);
    const [listed, waiting] = [/** @type {Row[]} */ ([]), [tree.root]];
    for (let row = waiting.pop(); row; row = waiting.pop()) {
      listed.push(row);
      if (!this.isOpen(row)) continue;
      for (const child of this.sorted(tree.children[row.id]).reverse()) {
        if (filter.paths.has(child)) waiting.push(child);
      }
    }
    return listed;
  }

  showHeaders() {
    const headers = [{ title: BY_FIRST_CALL, help: "in order of first call" }, ...this.columns]
      .map(({ title, help }) => {
        const isSorted = title === this.sorting.title;
        const header = element("th", { role: "columnheader", title: `${title}: ${help}` },
          button(title, () => {
            this.sortBy(title, !isSorted || !this.sorting.descending);
            this.head.querySelectorAll("button")[headers.indexOf(header)].focus();
          }));
        if (isSorted && title !== BY_FIRST_CALL) {
          header.setAttribute("aria-sort", this.sorting.descending ? "descending" : "ascending");
        }
        return header;
      });
    fill(this.head, [element("tr", { role: "row" }, ...headers)]);
    this.table.style.setProperty("--figures", String(this.columns.length - 1));
  }

  refresh() {
    const { filter, scroller: { scrollTop } } = this;
    const hadFocus = this.lines.get(this.current) === document.activeElement;
    this.columns = stepColumns(this.focus);
    this.shown = this.listRows();
    this.showHeaders();
    this.notes.textContent = columnNotes(this.focus, this.columns);
    this.status.textContent = !filter.whole ? "" : filter.matches.size ?
      `${countText(filter.matches.size, "step")} found` :
      `No step matches “${this.input.value.trim()}”.`;
    for (const fold of this.folds) fold.hidden = this.isFlat;

    this.lines.clear();
    this.observer.disconnect();
    this.groups = Array.from({ length: Math.ceil(this.shown.length / LINES_IN_GROUP) }, (_, at) => {
      const count = Math.min(LINES_IN_GROUP, this.shown.length - at * LINES_IN_GROUP);
      const group = element("tbody", { style: `--lines: ${count}` });
      this.listenToKeys(group);
      this.observer.observe(group);
      return group;
    });
    fill(this.table, [this.head, ...this.groups]);
    this.fillGroup(0);
    this.makeCurrent(this.shown.includes(this.current) ? this.current : this.shown[0]);
    this.scroller.scrollTop = scrollTop;
    if (hadFocus) this.lines.get(this.current)?.focus();
  }

  /** @param {number} at */
  fillGroup(at) {
    if (!this.groups[at] || this.groups[at].firstChild) return;
    fill(this.groups[at], this.shown.slice(at * LINES_IN_GROUP, (at + 1) * LINES_IN_GROUP)
      .map((row) => this.makeLine(row)));
  }

  /** @param {Row | undefined} row */
  makeCurrent(row) {
    if (!row) return;
    this.lines.get(this.current)?.removeAttribute("aria-selected");
    this.lines.get(this.current)?.removeAttribute("tabindex");
    this.current = row;
    const group = Math.floor(this.shown.indexOf(row) / LINES_IN_GROUP);
    for (const near of [group - 1, group]) this.fillGroup(near);
    const line = this.lines.get(row);
    line?.setAttribute("tabindex", "0");
    if (row === (this.focus.step ?? this.tree.root)) line?.setAttribute("aria-selected", "true");
  }

  /**
   * @param {Row} step
   * @param {boolean} isSlight
   */
  select(step, isSlight) {
    this.focus.go({ step }, isSlight);
    this.makeCurrent(step);
    this.lines.get(step)?.focus();
  }

  /**
   * Shows a row even if it is hidden, and scrolls the table to it, but not the page.
   * @param {Row} row
   */
  reveal(row) {
    if (!this.shown.includes(row)) {
      for (const around of [this.tree.root, ...this.tree.pathOf(row)].slice(0, -1)) {
        this.collapsed.delete(around);
      }
      this.filter = new Filter(this.tree, (this.input.value = ""));
      this.refresh();
    }
    this.makeCurrent(row);
    const [line, view, head] = [this.lines.get(row) ?? this.head, this.scroller, this.head]
      .map((node) => node.getBoundingClientRect());
    if (line.top < head.bottom - 1 || line.top > view.bottom) {
      this.scroller.scrollTop += line.top - (view.top + view.height / 2);
    }
  }

  /**
   * Selects a row, and scrolls the page too if that is what it takes.
   * @param {Row} step
   */
  bringUp(step) {
    this.focus.go({ step });
    this.reveal(step);
    this.lines.get(step)?.scrollIntoView({ block: "nearest" });
  }

  /**
   * @param {Row} row
   * @param {boolean} open
   */
  setOpen(row, open) {
    if (this.isFlat || !this.tree.children[row.id].length) return;
    if (open) this.collapsed.delete(row);
    else this.collapsed.add(row);
    this.refresh();
  }

  /** @param {number} depth */
  collapseFrom(depth) {
    this.collapsed = new Set(this.tree.rows.filter((row) => row.depth >= depth));
    this.refresh();
  }

  /**
   * @param {string} title
   * @param {boolean} descending
   */
  sortBy(title, descending) {
    this.sorting = { title, descending };
    // A parent's self time says nothing about its children's, so a tree would bury the costliest.
    this.isFlat ||= title === "Self";
    this.shapes.press(Number(this.isFlat));
    this.refresh();
    this.scroller.scrollTop = 0;
  }

  /** @param {HTMLElement} group */
  listenToKeys(group) {
    const move = (/** @type {number} */ by) => this.select(
      this.shown[clamp(this.shown.indexOf(this.current) + by, 0, this.shown.length - 1)], true);
    const isOpen = () => this.lines.get(this.current)?.getAttribute("aria-expanded") === "true";
    const toggle = () => this.setOpen(this.current, !isOpen());
    const toParent = () =>
      this.isFlat || this.select(this.tree.parentOf(this.current) ?? this.current, true);
    onKeys(group, {
      ArrowUp: () => move(-1),
      ArrowDown: () => move(1),
      PageUp: () => move(-15),
      PageDown: () => move(15),
      Home: () => move(-Infinity),
      End: () => move(Infinity),
      ArrowRight: () => (isOpen() ? move(1) : toggle()),
      ArrowLeft: () => (isOpen() ? toggle() : toParent()),
      Enter: toggle,
      " ": toggle,
    });
  }
}
