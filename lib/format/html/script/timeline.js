// One iteration: its timeline if its trace was kept, and else its steps' times.
import { card, choice, element, factList, fill, prose } from "./dom.js";
import { flameLanes } from "./flame.js";
import { blamesNoStep, causeText, isInStutter, iterationKey } from "./kept.js";
import { LaneChart } from "./lanes.js";
import { excessText } from "./slow.js";
import { countText, durationText, numberText } from "./text.js";
import { traceLanes } from "./trace.js";

/**
 * @typedef {import("./kept.js").Kept} Kept
 * @typedef {import("./focus.js").Focus} Focus
 */

const MOST_VALUES_LISTED = 24;

/**
 * The rows that have a slow iteration's excess, and the names of its odd values.
 * @param {import("./profile.js").Loop} loop
 * @param {Kept} kept
 * @returns {import("./trace.js").Guilt}
 */
function guiltOf({ values, view }, kept) {
  const { spike, outlier } = kept;
  const finding = spike ?? view.findings.find((one) => isInStutter(kept, one));
  const rows = spike?.rows ?? outlier?.blamed.map(({ row }) => row) ?? [];
  return { rows: blamesNoStep(outlier?.cause) ? [] : rows,
    values: (finding?.values ?? []).map((at) => values[at].name) };
}

/**
 * @param {import("./tree.js").Tree} tree
 * @param {Kept} kept
 */
function iterationSummary(tree, { title, duration_ns: ns, spike, outlier }) {
  if (spike) return prose(spike.sentence);
  const took = `Iteration ${title} took ${durationText(ns)}`;
  if (!outlier) return [`${took}.`];
  const excess = excessText(tree, outlier);
  return [`${took}, typically ${durationText(outlier.typical_ns)}. Cause: ` +
    `${causeText(outlier.cause)}.${excess && ` Excess: ${excess}.`}`];
}

/**
 * @param {Focus} focus
 * @param {Kept} kept
 * @param {string[]} guilty
 */
function valueList(focus, { amountOf, outlier }, guilty) {
  const isGuilty = (/** @type {{name: string}} */ { name }) => Number(guilty.includes(name));
  const values = focus.loop.values.filter((value) => amountOf?.(value) !== undefined)
    .sort((a, b) => isGuilty(b) - isGuilty(a)).slice(0, MOST_VALUES_LISTED);
  const list = factList("run", values.map((value) => {
    const typical = outlier?.values?.typical[outlier.values.name.indexOf(value.name)] ?? null;
    return [focus.valueText(value), numberText(amountOf?.(value)) +
      (typical === null ? "" : ` (typically ${numberText(typical)})`)];
  }));
  values.forEach((value, i) => list.children[i].classList.toggle("guilty", isGuilty(value) > 0));
  return list;
}

/**
 * Draws the iteration, and returns what goes beneath the chart.
 * @param {Focus} focus
 * @param {LaneChart} chart
 * @param {Kept} kept
 * @returns {import("./dom.js").Child[]}
 */
function drawIteration(focus, chart, kept) {
  const { loop, tree } = focus;
  const { trace, timeOf = () => 0 } = kept;
  const guilt = guiltOf(loop, kept);
  const notice = (/** @type {string} */ text) => element("p", { class: "notice" }, text);
  const marks = guilt.rows.length + guilt.values.length > 0 && element("p", { class: "hint" },
    `Red marks ${[guilt.rows.length && "what took longer",
      guilt.values.length && "the values that its finding names"].filter(Boolean).join(", and ")}.`);
  if (trace) {
    chart.show(traceLanes(tree, trace, guilt), { budget: loop.budget?.budget_ns });
    return [marks, trace.dropped > 0 && notice(`${countText(trace.dropped, "later record")} did not fit ` +
      "in this trace. The statistics count them.")];
  }
  chart.show(flameLanes(tree, timeOf, (row) => ({ isGuilty: guilt.rows.includes(row.id),
    describe: () => `${tree.pathText(row)}: ${durationText(timeOf(row))}` }), false));
  return [marks, valueList(focus, kept, guilt.values),
    notice("Its timeline was not kept. Each box is all of a step's calls in this iteration, and " +
      "says nothing about when they ran.")];
}

/**
 * Null if the loop has kept no iteration.
 * @param {Focus} focus
 */
export function timelineCard(focus) {
  const { loop, tree, kept } = focus;
  if (!kept.size) return null;
  const { last, slowest } = loop.traces;
  const traced = (last ? [...slowest, last] : slowest)
    .flatMap((trace) => kept.get(iterationKey(loop, trace)) ?? []);
  // A merge of ranks prefers the trace of a rank that worked to a longer one that waited.
  const lead = slowest[0]?.duration_ns < (tree.root.call_ns.max ?? 0) ? "" : "Slowest: ";
  const titles = traced.map(({ title, duration_ns: ns }, i) =>
    `${i === slowest.length ? "Last: " : i ? "" : lead}${title} · ${durationText(ns)}`);
  const picker = choice("Iteration", titles, (index) => focus.go({ iteration: traced[index] }));
  const chart = new LaneChart("Timeline");
  const [summary, beneath] = [element("p", { class: "summary" }), element("div")];
  const isSingle = loop.implicit && slowest.length <= 1;

  focus.on(["iteration"], () => {
    const key = focus.address?.iteration;
    const shown = kept.get(key ?? "") ?? traced[0] ??
      [...kept.values()].reduce((a, b) => (b.duration_ns > a.duration_ns ? b : a));
    picker.press(traced.indexOf(shown));
    fill(summary, [key !== undefined && key !== shown.key && "The iteration in the address was not kept. ",
      ...(loop.implicit ? [] : iterationSummary(tree, shown))]);
    fill(beneath, drawIteration(focus, chart, shown));
  });
  const caption = slowest.length ? `${lead ? "The slowest" : "Slow"} iterations and the last` :
    "One iteration";
  return card("timeline", "Timeline", isSingle ? "Everything outside the loops" : caption,
    [chart.resetButton], !isSingle && traced.length > 0 && picker.node, summary, chart.node, beneath);
}
