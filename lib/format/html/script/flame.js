// The flame graph: each row as wide as its time, beneath its parent.
import { card } from "./dom.js";
import { LaneChart } from "./lanes.js";
import { durationText, nameText, percentText } from "./text.js";
import { fitInto } from "./tree.js";

/**
 * @param {import("./tree.js").Tree} tree
 * @param {import("./profile.js").Row} row
 */
function describeFlame(tree, row) {
  const time = durationText(row.view.time_ns);
  const threads = row.threads ? ` over ${row.threads.count} threads` : "";
  return `${tree.pathText(row)}: ${time}${tree.loop.implicit ? "" : " per iteration"}${threads}, ` +
    `${percentText(row.view.share)} of the loop, ` +
    `self ${durationText(row.view.self_ns)}`;
}

/**
 * @param {import("./tree.js").Tree} tree
 * @param {(row: import("./profile.js").Row) => void} onPick
 */
export function flameCard(tree, onPick) {
  /** @type {import("./lanes.js").Lane[]} */
  const lanes = [];
  const places = new Map([[tree.root, { start: 0, end: tree.root.total_ns }]]);
  for (const row of tree.rows) {
    const place = places.get(row);
    if (!place) continue;
    lanes[row.depth] ??= { title: "", boxes: [] };
    lanes[row.depth].boxes.push({ ...place, label: nameText(row.name), colour: tree.colours[row.id],
      describe: () => describeFlame(tree, row), onPick: () => onPick(row) });

    const children = tree.children[row.id].filter((child) => child.total_ns > 0);
    const times = children.map((child) => child.total_ns);
    let { start } = place;
    fitInto(place.end - place.start, children, times).forEach((width, i) => {
      if (width > 0) places.set(children[i], { start, end: start + width });
      start += width;
    });
    const self = row.view.self_ns / row.view.time_ns * (place.end - place.start);
    for (const { name, time_ns: ns, share } of row.view.functions ?? []) {
      const end = Math.min(start + share * self, place.end);
      lanes[row.depth + 1] ??= { title: "", boxes: [] };
      lanes[row.depth + 1].boxes.push({ start, end, label: nameText(name),
        colour: tree.colours[tree.root.id], onPick: () => onPick(row),
        describe: () => `${nameText(name, 200)} in ${tree.pathText(row)}: ${durationText(ns)}` });
      start = end;
    }
  }
  for (const { boxes } of lanes) boxes.sort((a, b) => a.start - b.start);
  const chart = new LaneChart("Flame graph", false);
  chart.show(lanes, tree.root.total_ns);
  return card("flame", "Flame graph", "Width is time over the whole run", [chart.resetButton],
    chart.node);
}
