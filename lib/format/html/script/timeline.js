// The timelines of the last and the slowest iterations.
import { card, choice, element } from "./dom.js";
import { LaneChart } from "./lanes.js";
import { countText, durationText, numberText } from "./text.js";
import { layOutTrace } from "./trace.js";

/** @param {import("./profile.js").Trace} trace */
function traceTitle({ iteration, duration_ns: ns, rank, source }) {
  const run = source === undefined ? "" : ` of run ${source}`;
  const origin = rank === undefined ? run : ` on rank ${rank}`;
  return `${numberText(iteration)}${origin} · ${durationText(ns)}`;
}

/**
 * Null if the loop has kept no trace.
 * @param {import("./tree.js").Tree} tree
 */
export function timelineCard(tree) {
  const { last, slowest } = tree.loop.traces;
  const traces = last ? [last, ...slowest] : slowest;
  if (!traces.length) return null;
  const firstSlow = traces.length - slowest.length;

  const chart = new LaneChart("Timeline", true);
  const note = element("p", { class: "notice" });
  const titles = traces.map((trace, i) =>
    `${i < firstSlow ? "Last: " : i === firstSlow ? "Slowest: " : ""}${traceTitle(trace)}`);
  const picker = choice("Iteration", titles, (index) => {
    const { dropped } = traces[index];
    const { lanes, span } = layOutTrace(tree, traces[index], tree.loop.view.traces[index]);
    chart.show(lanes, span);
    note.hidden = !dropped;
    note.textContent = `${countText(dropped, "later record")} did not fit in this trace. ` +
      "The statistics count them.";
  });
  picker.choose(0);
  const single = tree.loop.implicit && slowest.length <= 1;
  return {
    node: card("timeline", "Timeline", single ? "Everything outside the loops" :
      "The last and the slowest iterations", [chart.resetButton], !single && picker.node,
    chart.node, note),
    /** @param {number} index among the slowest */
    open(index) {
      picker.choose(firstSlow + index);
      chart.view.focus();
    },
  };
}
