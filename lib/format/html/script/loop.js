// Everything about one loop: its summary, and its sections in their order.
import { detailPanel } from "./detail.js";
import { element, factList, prose } from "./dom.js";
import { findingsCard } from "./findings.js";
import { flameCard } from "./flame.js";
import { HistoryChart } from "./history.js";
import { insideCard } from "./inside.js";
import { problemsCard, valuesCard } from "./lists.js";
import { ranksCard } from "./ranks.js";
import { ScatterChart } from "./scatter.js";
import { slowCard } from "./slow.js";
import { StepTable } from "./steps.js";
import { countText, durationText, nameText, numberText, percentText } from "./text.js";
import { timelineCard } from "./timeline.js";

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

/** @param {import("./tree.js").Tree} tree */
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
  const notices = [
    loop.view.misses,
    loop.view.time_division,
    open > 0 && `${countText(open, "call")} still open, counted so far.`,
    !loop.iterations && `No statistics yet: ${why}.`,
    loop.unfinished_iterations > 0 &&
      `${countText(loop.unfinished_iterations, "unfinished iteration")} left out.`,
  ].flatMap((text) => (text ? [element("p", {}, ...prose(text))] : []));
  return notices.length > 0 && element("div", { class: "notes" }, ...notices);
}

/**
 * @param {import("./focus.js").Focus} focus
 * @returns {import("./dom.js").Child[]}
 */
export function loopSections(focus) {
  const { loop, tree, course } = focus;
  const problems = loop.problems.length > 0 && problemsCard(loop.problems);
  const summary = element("section", { id: "summary", class: "card", "aria-label": "Summary" },
    headlineFigures(tree), loopNotices(loop));
  if (!loop.iterations) return [summary, problems, timelineCard(focus)];

  const history = course && new HistoryChart(focus, course);
  const table = new StepTable(focus, detailPanel(focus));
  return [
    summary,
    (loop.view.findings.length > 0 || history !== null) && findingsCard(focus),
    problems,
    history && history.node,
    loop.view.ranks > 1 && loop.by_rank !== undefined && ranksCard(focus, loop.by_rank),
    table.node,
    flameCard(focus, (row) => table.bringUp(row)),
    insideCard(focus),
    slowCard(focus),
    timelineCard(focus),
    loop.view.scatters.length > 0 && new ScatterChart(focus).node,
    loop.values.length > 0 && valuesCard(loop, history),
  ];
}
