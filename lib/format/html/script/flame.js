// The flame graph: each row as wide as its time, beneath its parent.
import { rangeChip } from "./chip.js";
import { card, element } from "./dom.js";
import { LaneChart } from "./lanes.js";
import { countText, durationText, nameText, percentText } from "./text.js";
import { fitInto } from "./tree.js";

/**
 * @typedef {import("./profile.js").Row} Row
 * @typedef {import("./lanes.js").Box} Box
 */

/**
 * @param {import("./tree.js").Tree} tree
 * @param {(row: Row) => number | undefined} timeOf
 * @param {(row: Row) => Pick<Box, "describe" | "onPick" | "isGuilty">} behaviour
 * @param {boolean} withFunctions which are known only for the whole run
 */
export function flameLanes(tree, timeOf, behaviour, withFunctions) {
  /** @type {import("./lanes.js").Lane[]} */
  const lanes = [];
  const add = (/** @type {number} */ depth, /** @type {Box} */ box) =>
    (lanes[depth] ??= { boxes: [] }).boxes.push(box);
  const places = new Map([[tree.root, { start: 0, end: timeOf(tree.root) || 0 }]]);
  for (const row of tree.rows) {
    const place = places.get(row);
    if (!place) continue;
    add(row.depth,
      { ...place, label: nameText(row.name), colour: tree.colours[row.id], ...behaviour(row) });

    const children = tree.children[row.id].filter((child) => child.total_ns > 0 && timeOf(child));
    const times = children.map((child) => timeOf(child) ?? 0);
    let { start } = place;
    fitInto(place.end - place.start, children, times).forEach((width, i) => {
      if (width > 0) places.set(children[i], { start, end: start + width });
      start += width;
    });
    const self = row.view.self_ns / row.view.time_ns * (place.end - place.start);
    for (const { name, time_ns: ns, share } of (withFunctions && row.view.functions) || []) {
      const end = Math.min(start + share * self, place.end);
      add(row.depth + 1, { ...behaviour(row), start, end, label: nameText(name), colour: "peak",
        describe: () => `${nameText(name, 200)} in ${tree.pathText(row)}: ${durationText(ns)}` });
      start = end;
    }
  }
  for (const { boxes } of lanes) boxes.sort((a, b) => a.start - b.start);
  return lanes;
}

/**
 * @param {import("./focus.js").Focus} focus
 * @param {Row} row
 */
function describeFlame(focus, row) {
  const figures = focus.figuresOf(row);
  const threads = row.threads ? ` over ${row.threads.count} threads` : "";
  return `${focus.tree.pathText(row)}: ${durationText(figures?.time_ns)}` +
    `${focus.loop.implicit ? "" : " per iteration"}${threads}, ` +
    `${percentText(figures?.share)} of the loop, self ${durationText(figures?.self_ns)}` +
    (row.open_calls ? ", still open" : "");
}

/**
 * @param {import("./focus.js").Focus} focus
 * @param {(row: Row) => void} onPick
 */
export function flameCard(focus, onPick) {
  const { tree } = focus;
  const chart = new LaneChart("Flame graph");
  const note = element("p", { class: "hint" });
  focus.on(["range"], () => {
    const times = tree.rows.map((row) => focus.figuresOf(row)?.time_ns);
    const unknown = tree.rows.filter((row) => row.kind !== "mark" && times[row.id] === undefined);
    chart.show(flameLanes(tree, (row) => times[row.id],
      (row) => ({ describe: () => describeFlame(focus, row), onPick: () => onPick(row) }),
      !focus.range));
    note.textContent = unknown.length ? `Left out: ${countText(unknown.length, "step")} whose time ` +
      "history cannot give for this range." : "";
  });
  return card("flame", "Flame graph", "Width is time", [chart.resetButton, rangeChip(focus)],
    chart.node, note);
}
