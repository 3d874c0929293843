// The figures beside the chart of iteration time: of a range, or of one slow iteration.
import { pool } from "./course.js";
import { element, swatch } from "./dom.js";
import { durationText } from "./text.js";
import { sumOf } from "./tree.js";

/**
 * @typedef {object} Reading what a legend is about
 * @property {import("./course.js").Range} range
 * @property {import("./kept.js").Kept} [single] if it is about this iteration in the range
 */

/**
 * @param {string | null} colour
 * @param {import("./dom.js").Child} label
 * @param {string} figure
 */
export function legendLine(colour, label, figure) {
  return element("div", {}, colour && swatch(colour), element("span", { class: "name" }, label),
    element("b", {}, figure));
}

/**
 * @param {import("./course.js").Course} course
 * @param {import("./course.js").Range} range
 */
function rangeTitle(course, range) {
  const [first, last] = course.endsOf(range);
  if (first < last) return `Mean of ${course.textOf(range)}`;
  return `Iteration ${course.textOf(range)}${course.points[range.from].count > 1 ? ", mean rank" : ""}`;
}

/**
 * @param {import("./stack.js").Stack} stack
 * @param {Reading} reading
 */
export function stackLegend({ tree, course, budget }, { range, single }) {
  const all = pool(course.series, range);
  const isWhole = range === course.whole && !course.isShort;
  const timeOf = (/** @type {import("./profile.js").Row} */ row) => {
    if (single) return single.timeOf?.(row);
    return isWhole ? row.view.time_ns : course.figures(row, range)?.time_ns;
  };
  const time = single?.duration_ns ?? (isWhole ? tree.root.view.time_ns : all.sum / all.count);
  // Steps that run beside the loop's thread leave no known rest.
  const addsUp = !tree.bands.some((band) =>
    tree.pathOf(band).some((row) => row.worker_ns || row.added_ns));
  const rest = addsUp ? time - sumOf(tree.bands.map((band) => timeOf(band) ?? NaN)) : NaN;
  const slowest = isWhole ? tree.root.call_ns.max : all.max;
  const title = isWhole ? "Mean iteration" : rangeTitle(course, range);
  return [
    legendLine(null, single ? `Iteration ${single.title}` : title, durationText(time)),
    course.points.some(({ count }) => count > 1) && (single ?
      legendLine("none", "typically", durationText(single.outlier?.typical_ns)) :
      legendLine("peak", "the slowest of them", durationText(slowest))),
    budget > 0 && legendLine("dashes", "budget", durationText(budget)),
    legendLine("rest", "everything else", durationText(Math.max(0, Math.round(rest)))),
    ...tree.bands.map((band) =>
      legendLine(tree.colours[band.id], tree.label(band), durationText(timeOf(band)))).reverse(),
  ];
}
