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
  const timed = (/** @type {(row: Row) => number} */ figure) =>
    (/** @type {Row} */ row) => (row.kind === "mark" ? null : figure(row));
  const per = tree.loop.implicit ? "in all" : "per iteration";
  const columns = [
    stepColumn("Share", "Of the loop's time", timed((row) => tree.share(row.total_ns)),
      percentText),
    stepColumn("Time", `With its children, ${per}`,
      timed((row) => tree.perIteration(row.total_ns))),
    stepColumn("Self", `Without its children, ${per}`,
      timed((row) => tree.perIteration(row.self_ns))),
    stepColumn("Calls", `Calls ${per}`, (row) => tree.perIteration(row.calls), callsText),
    stepColumn("Mean call", "The mean time of one call", (row) => row.call_ns.mean),
    stepColumn("p99 call", "99% of calls took no longer", (row) => row.call_ns.p99),
    stepColumn("Max call", "The longest call", (row) => row.call_ns.max),
  ];
  const ratioText = (/** @type {number} */ ratio) => `${ratio.toFixed(2)}×`;
  const whereTheyApply = [
    stepColumn("GPU", `Measured GPU time ${per}`,
      ({ gpu }) => (gpu?.calls ? tree.perIteration(gpu.total_ns) : null)),
    stepColumn("Threads", "The busiest thread's time over the mean thread's",
      (row) => row.threads?.imbalance, ratioText),
    stepColumn("Ranks", "The slowest rank's time over the mean rank's",
      ({ ranks }) => {
        const compared = ranks?.common ?? ranks;
        return compared?.max_ns && compared.mean_ns ? compared.max_ns / compared.mean_ns : null;
      }, ratioText),
  ];
  return [...columns, ...whereTheyApply.filter(({ figure }) => tree.rows.some(figure))];
}
