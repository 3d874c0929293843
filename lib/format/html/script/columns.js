// The figures in the table of steps.
import { durationText, numberText, percentText } from "./text.js";

/**
 * @typedef {import("./profile.js").Row} Row
 * @typedef {object} StepColumn
 * @property {string} title
 * @property {string} help
 * @property {(row: Row) => number | null | undefined} figure
 * @property {(figure: number) => string} text
 * @property {boolean} [needsNote] its help is shown beneath the table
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
  return calls > 0 && calls < 0.1 ? `1/${numberText(Math.round(1 / calls))}` : numberText(calls);
}

/**
 * @param {import("./tree.js").Tree} tree
 * @param {string} per
 */
function parallelColumns(tree, per) {
  const excessPercent = (/** @type {number} */ ratio) => `+${numberText(Math.round(100 * (ratio - 1)))}%`;
  return [
    stepColumn("GPU", `its own GPU time, or else its children's, ${per}`, (row) => row.view.gpu_ns),
    stepColumn("Busiest thread", "how much longer it worked than the step's mean thread",
      (row) => row.threads?.imbalance, excessPercent),
    stepColumn("Slowest rank", "how much longer it spent in the step than the mean rank",
      (row) => row.view.rank_imbalance, excessPercent),
  ].filter(({ figure }) => tree.rows.some(figure)).map((column) => ({ ...column, needsNote: true }));
}

/**
 * The first is the share, which gets a bar.
 * @param {import("./focus.js").Focus} focus
 * @returns {StepColumn[]}
 */
export function stepColumns(focus) {
  const timed = (/** @type {"share" | "time_ns" | "self_ns" | "max_ns"} */ figure) =>
    (/** @type {Row} */ row) => (row.kind === "mark" ? null : focus.figuresOf(row)?.[figure]);
  const per = focus.loop.implicit ? "in all" : "per iteration";
  const times = [
    stepColumn("Share", "of the loop's time", timed("share"), percentText),
    stepColumn("Time", `with its children, ${per}`, timed("time_ns")),
    stepColumn("Self", `without its children, ${per}`, timed("self_ns")),
  ];
  if (focus.range) {
    return [...times,
      stepColumn("Ran in", "of the iterations", (row) => focus.figuresOf(row)?.ran, percentText),
      stepColumn("Max time", "the most in one iteration", timed("max_ns"))];
  }
  return [...times,
    stepColumn("Calls", per, (row) => row.view.calls, callsText),
    stepColumn("Mean call", "the mean time of one call", (row) => row.call_ns.mean),
    stepColumn("p99 call", "99% of calls took no longer", (row) => row.call_ns.p99),
    stepColumn("Max call", "the longest call", (row) => row.call_ns.max),
    ...parallelColumns(focus.tree, per)];
}

/**
 * What the columns mean, and what they lack.
 * @param {import("./focus.js").Focus} focus
 * @param {StepColumn[]} columns
 */
export function columnNotes(focus, columns) {
  const notes = columns.filter((column) => column.needsNote).map(({ title, help }) => `${title}: ${help}.`);
  if (focus.range) {
    const lacks = focus.tree.rows.some((row) =>
      row.kind !== "mark" && typeof focus.figuresOf(row)?.self_ns !== "number");
    notes.push("Calls and their times are known only for the whole run.",
      lacks ? "A dash means that history cannot give the figure for this range." : "");
  }
  return notes.join(" ").trim();
}
