// What is known inside the steps, over all of them: functions, objects and counters.
import { button, card, element, plainTable } from "./dom.js";
import { amountText, durationText, nameText, percentText } from "./text.js";

/** @typedef {import("./profile.js").Row} Row */

const MOST_INSIDE = 50;

/**
 * The costliest parts of all rows.
 * @template {{time_ns: number}} Part
 * @param {Row[]} rows
 * @param {(row: Row) => Part[] | undefined} partsOf
 */
function costliestParts(rows, partsOf) {
  return rows.flatMap((row) => (partsOf(row) ?? []).map((part) => ({ row, ...part })))
    .sort((a, b) => b.time_ns - a.time_ns).slice(0, MOST_INSIDE);
}

/**
 * @param {Row[]} rows
 * @param {(row: Row) => HTMLElement} link
 */
function counterTable(rows, link) {
  const counted = costliestParts(rows, ({ view }) =>
    (view.quantities.some(({ unit }) => unit === "count") ? [view] : []));
  const figures = counted.map(({ quantities, ratios = [] }) => new Map([
    ...quantities.map(({ title, unit, per_iteration: amount }) =>
      /** @type {[string, string]} */ ([nameText(title), amountText(amount, unit)])),
    ...ratios,
  ]));
  const titles = [...new Set(figures.flatMap((line) => [...line.keys()]))];
  return counted.length > 0 && plainTable(["Step", ...titles.map((title) => `>${title}`)],
    counted.map(({ row }, i) => [link(row), ...titles.map((title) => figures[i].get(title) ?? "–")]));
}

/**
 * Null if nothing is known.
 * @param {import("./focus.js").Focus} focus
 */
export function insideCard(focus) {
  const { tree, loop } = focus;
  const link = (/** @type {Row} */ step) =>
    button(tree.label(step), () => focus.go({ step, show: "steps" }), "link name");
  const named = (/** @type {string} */ name) => element("span", { class: "name" }, nameText(name, 120));
  const functions = costliestParts(tree.rows,
    ({ view }) => view.functions?.filter((part) => part.is_notable))
    .map(({ row, name, time_ns: ns, share }) =>
      [named(name), link(row), durationText(ns), percentText(share)]);
  const objects = costliestParts(tree.rows, ({ view }) => view.objects).map((object) => {
    const bound = object.at_least ? "≥ " : "";
    return [named(object.name), link(object.row), bound + durationText(object.time_ns),
      bound + percentText(object.share), durationText(object.per_call_ns)];
  });
  const counters = counterTable(tree.rows, link);
  if (!functions.length && !objects.length && !counters) return null;
  /** @type {[string, HTMLElement | false][]} */
  const tables = [
    ["Functions", functions.length > 0 &&
      plainTable(["Function", "In step", ">Time", ">Of its self time"], functions)],
    ["Objects", objects.length > 0 &&
      plainTable(["Object", "In step", ">Time", ">Of the step", ">Mean call"], objects)],
    ["Counters", counters],
  ];
  return card("inside", "Inside the steps",
    `The costliest of the whole run, ${loop.implicit ? "in all" : "per iteration"}`, [],
    element("div", { class: "tables" }, ...tables.map(([title, table]) =>
      table && element("div", {}, element("h3", {}, title), table))));
}
