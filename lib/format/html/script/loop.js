// Everything about one loop, and the links between its sections.
import { detailPanel } from "./detail.js";
import { element, factList } from "./dom.js";
import { flameCard } from "./flame.js";
import { HistoryChart } from "./history.js";
import { findingsCard, problemsCard, valuesCard } from "./lists.js";
import { StepTable } from "./steps.js";
import { countText, durationText, nameText, numberText, percentText } from "./text.js";
import { timelineCard } from "./timeline.js";
import { Tree } from "./tree.js";

/**
 * @param {import("./profile.js").Loop} loop
 * @returns {[string, string | false][]}
 */
function paceFigures({ budget, view }) {
  const { period_ns: period, jitter_ns: jitter, missed_share: missed } = view;
  const misses = budget?.misses ?? 0;
  return [
    ["Period", jitter !== null && durationText(period)],
    ["Jitter", jitter !== null && durationText(jitter)],
    ["Budget", missed !== null && durationText(budget?.budget_ns)],
    ["Missed", missed !== null &&
      numberText(misses) + (missed >= 0.0005 ? ` (${percentText(missed)})` : "")],
    ["Longest streak", misses > 1 && numberText(budget?.longest_streak)],
  ];
}

/** @param {Tree} tree */
function headlineFigures({ loop, root }) {
  const ofIterations = (/** @type {number | null} */ ns) =>
    !loop.implicit && ns !== null && durationText(ns);
  return factList("headline", [
    [`Iterations of ${nameText(loop.name, 24)}`, !loop.implicit && numberText(loop.view.iterations)],
    ["Total", loop.iterations > 0 && durationText(root.view.ns_per_rank)],
    ["Mean", ofIterations(root.call_ns.mean)],
    ["Median", ofIterations(root.call_ns.p50)],
    ["p99", ofIterations(root.call_ns.p99)],
    ["Slowest", ofIterations(root.call_ns.max)],
    ...paceFigures(loop),
    [`Warm-up (${numberText(loop.view.warmup_iterations)})`,
      loop.view.warmup_iterations > 0 && durationText(loop.view.warmup_ns)],
  ]);
}

/** @param {import("./profile.js").Loop} loop */
function loopNotices(loop) {
  const why = loop.view.warmup_iterations ? "the loop is still in warm-up" : "no iteration has ended";
  const open = loop.view.open_calls;
  return [
    loop.view.misses,
    loop.view.time_division,
    open > 0 && `${countText(open, "call")} still open, counted so far.`,
    !loop.iterations && `No statistics yet: ${why}.`,
    loop.unfinished_iterations > 0 &&
      `${countText(loop.unfinished_iterations, "unfinished iteration")} left out.`,
  ].map((text) => text && element("p", { class: "notice" }, text));
}

/**
 * @param {import("./profile.js").Loop} loop
 * @returns {import("./dom.js").Child[]}
 */
export function loopSections(loop) {
  const tree = new Tree(loop);
  const timeline = timelineCard(tree);
  const problems = loop.problems.length > 0 && problemsCard(loop.problems);
  const summary = [headlineFigures(tree), ...loopNotices(loop)];
  if (!loop.iterations) return [...summary, problems, timeline && timeline.node];

  const detail = detailPanel(tree);
  const table = new StepTable(tree, detail.node, detail.show);
  const links = {
    openTrace: (/** @type {number} */ slowest) => timeline?.open(slowest),
    showRow: (/** @type {number} */ id) => table.reveal(tree.rows[id], true),
  };
  const series = !loop.implicit && tree.root.history;
  const history = series ? new HistoryChart(tree, series, links.openTrace) : null;
  history?.plotTellingValues(loop.view.findings);
  return [
    ...summary,
    (loop.view.unusual || history !== null) && findingsCard(loop, links),
    problems,
    history && history.node,
    table.node,
    flameCard(tree, (row) => table.reveal(row, false)),
    timeline && timeline.node,
    loop.values.length > 0 && valuesCard(loop, history),
  ];
}
