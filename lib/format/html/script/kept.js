// The single iterations that a profile keeps: as a trace, as an outlier or in the sample.
import { numberText } from "./text.js";

/**
 * @typedef {import("./profile.js").Row} Row
 * @typedef {import("./profile.js").Value} Value
 * @typedef {{iteration: number, rank?: number, source?: number}} Origin
 *
 * @typedef {object} Kept
 * @property {string} key
 * @property {string} title as "1,787 on rank 2"
 * @property {number} iteration
 * @property {number} duration_ns
 * @property {boolean} [isSlow]
 * @property {import("./profile.js").Trace} [trace]
 * @property {import("./profile.js").Outlier} [outlier]
 * @property {import("./profile.js").Finding} [spike]
 * @property {(row: Row) => number | undefined} [timeOf] unknown for a row without history
 * @property {(value: Value) => number | undefined} [amountOf]
 */

/** @type {Record<string, string>} What accounts for most of a slow iteration's excess. */
const CAUSE_WORDS = {
  work: "more work",
  preempted: "lost the CPU",
  blocked: "asleep or blocked",
  page_faults: "page faults",
  waiting: "waiting",
  steptrace: "steptrace's report",
};

/** @param {string} cause */
export function causeText(cause) {
  return CAUSE_WORDS[cause] ?? "not known";
}

/**
 * Whether the step that it fell in is beside the point.
 * @param {string | undefined} cause
 */
export function blamesNoStep(cause) {
  return cause === "preempted" || cause === "steptrace";
}

/**
 * @param {import("./profile.js").Loop} loop
 * @param {Origin} origin
 */
export function iterationKey({ view }, { iteration, rank, source }) {
  if (view.ranks > 1 && rank !== undefined) return `${iteration};rank${rank}`;
  return source && rank === undefined ? `${iteration};run${source + 1}` : String(iteration);
}

/**
 * Whether the finding is of a stutter, and the iteration is one of those.
 * @param {Kept} kept
 * @param {import("./profile.js").Finding} finding
 */
export function isInStutter({ iteration, outlier, spike }, finding) {
  const { row, cause, first_iteration: first = NaN, last_iteration: last = NaN } = finding;
  return !spike && outlier !== undefined && outlier.cause === cause && row !== undefined &&
    outlier.blamed[0]?.row === row && iteration >= first && iteration <= last;
}

/** @param {Origin} origin */
function originText({ iteration, rank, source }) {
  const run = source === undefined ? "" : ` of run ${source + 1}`;
  return numberText(iteration) + (rank === undefined ? run : ` on rank ${rank}`);
}

/**
 * A row's or a value's figure in each sampled iteration: in a merge, the mean rank's.
 * @param {import("./profile.js").Loop} loop
 * @param {import("./profile.js").Column | undefined} column
 * @param {number} at
 */
function sampledFigure({ sampled }, column, at) {
  const sum = column?.[at];
  return typeof sum === "number" ? sum / (sampled?.ranks || 1) : undefined;
}

/**
 * @param {import("./profile.js").Loop} loop
 * @returns {Map<string, Kept>}
 */
export function keptIterations(loop) {
  /** @type {Map<string, Kept>} */
  const kept = new Map();
  /**
   * @param {Origin & {duration_ns: number}} origin
   * @param {Partial<Kept>} parts
   */
  function keep(origin, parts) {
    const { iteration, duration_ns: ns } = origin;
    const key = iterationKey(loop, origin);
    kept.set(key,
      { ...kept.get(key), key, title: originText(origin), iteration, duration_ns: ns, ...parts });
  }
  const zeroIfKnown = (/** @type {Row} */ row) => (row.view.has_whole_history ? 0 : undefined);

  loop.sampled?.iteration.forEach((iteration, at) =>
    keep({ iteration, duration_ns: loop.sampled?.duration_ns[at] ?? NaN }, {
      title: numberText(iteration) + (loop.view.ranks > 1 ? " on the mean rank" : ""),
      timeOf: (row) => sampledFigure(loop, row.sampled?.total_ns, at) ?? zeroIfKnown(row),
      amountOf: (value) => sampledFigure(loop, value.sampled, at),
    }));
  for (const outlier of loop.outliers?.iterations ?? []) {
    const { steps, values } = outlier;
    keep(outlier, { outlier, isSlow: true,
      timeOf: (row) => steps.total_ns[steps.row.indexOf(row.id)] ?? zeroIfKnown(row),
      amountOf: ({ name }) => values?.sum[values.name.indexOf(name)] ?? undefined });
  }
  const { last, slowest } = loop.traces;
  if (last) keep(last, { trace: last });
  for (const trace of slowest) keep(trace, { trace, isSlow: true });
  for (const spike of loop.view.findings.filter(({ kind }) => kind === "spike")) {
    const found = kept.get(iterationKey(loop, { ...spike, iteration: spike.iteration ?? -1 }));
    if (found) found.spike = spike;
  }
  return kept;
}
