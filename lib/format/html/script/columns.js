// The figures in the table of steps.
import { durationText, numberText, percentText } from "./text.js";

/**
 * @typedef {import("./profile.js").Row} Row
 * @typedef {{title: string, help: string, figure: (row: Row) => number | null | undefined,
 *   text: (figure: number) => string}} StepColumn
 */

/**
 * @param {string} title
 * @param {string} help
 * @param {StepColumn["figure"]} figure
 * @param {StepColumn["text"]} text
 * @returns {StepColumn}
 */
function stepColumn(title, help, figure, text = durationText) {
  return { title, help, figure, text };
}

/** @param {number} calls in an iteration */
function callsText(calls) {
  return calls > 0 && calls < 0.1 ? `1/${Math.round(1 / calls)}` : numberText(calls);
}

/**
 * The first is the share, which gets a bar.
 * @param {import("./tree.js").Tree} tree
 */
export function stepColumns(tree) {
  const timed = (/** @type {"share" | "time_ns" | "self_ns"} */ figure) =>
    (/** @type {Row} */ row) => (row.kind === "mark" ? null : row.view[figure]);
  const per = tree.loop.implicit ? "in all" : "per iteration";
  const columns = [
    stepColumn("Share", "Of the loop's time", timed("share"), percentText),
    stepColumn("Time", `With its children, ${per}`, timed("time_ns")),
    stepColumn("Self", `Without its children, ${per}`, timed("self_ns")),
    stepColumn("Calls", `Calls ${per}`, (row) => row.view.calls, callsText),
    stepColumn("Mean call", "The mean time of one call", (row) => row.call_ns.mean),
    stepColumn("p99 call", "99% of calls took no longer", (row) => row.call_ns.p99),
    stepColumn("Max call", "The longest call", (row) => row.call_ns.max),
  ];
  const ratioText = (/** @type {number} */ ratio) => `${ratio.toFixed(2)}×`;
  const whereTheyApply = [
    stepColumn("GPU", `Its own GPU time, or else its children's, ${per}`, (row) => row.view.gpu_ns),
    stepColumn("Threads", "The busiest thread's time over the mean thread's",
      (row) => row.threads?.imbalance, ratioText),
    stepColumn("Ranks", "The slowest rank's time over the mean rank's",
      (row) => row.view.rank_imbalance, ratioText),
  ];
  return [...columns, ...whereTheyApply.filter(({ figure }) => tree.rows.some(figure))];
}
