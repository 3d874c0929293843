// The embedded JSON, as far as the page reads it. doc/steptrace.schema.json describes all of it,
// but for each `view`: the figures that lib/view derives, which html_view.c writes.

/**
 * @typedef {Record<"min" | "max" | "mean" | "stddev" | "p50" | "p90" | "p99", number | null>} Times
 * @typedef {{buckets: number[], counts: number[]}} Histogram
 * @typedef {(number | null)[]} Column
 * @typedef {{sum: Column, count?: number[], min?: Column, max?: Column, first_iteration?: number,
 *   last_iteration?: number}} Series
 * @typedef {{width: number, points: number, first_iteration?: number}} Axis
 *
 * @typedef {{title: string, unit: "ns" | "bytes" | "count", per_rank: number,
 *   per_iteration: number, rate: number | null, rate_heading: string}} Quantity
 * @typedef {{name: string, share: number, per_call_ns: number, time_ns: number,
 *   at_least: boolean}} CostlyObject
 * @typedef {{name: string, time_ns: number, share: number, is_notable: boolean}} SampledFunction
 * @typedef {Record<"share" | "gpu_ns" | "rank_imbalance", number | null>
 *   & Record<"time_ns" | "self_ns" | "calls" | "ns_per_rank" | "calls_per_rank"
 *   | "iterations_per_rank", number> & {quantities: Quantity[], objects?: CostlyObject[],
 *   functions?: SampledFunction[], ratios?: [string, string][], has_whole_history?: boolean,
 *   self_history?: number[]}} RowView
 * @typedef {Record<"min_ns" | "max_ns" | "min_rank" | "max_rank", number | null>} RankExtremes
 *
 * @typedef {object} Row
 * @property {RowView} view
 * @property {number} id
 * @property {number | null} parent
 * @property {string} name
 * @property {"iteration" | "step" | "mark" | "loop"} kind
 * @property {number} depth
 * @property {number} iterations
 * @property {number} total_ns
 * @property {Times} call_ns
 * @property {Times} iteration_ns
 * @property {boolean} [wait]
 * @property {{count: number, over_ns: number}} [misses]
 * @property {number} [open_calls]
 * @property {number} [added_ns]
 * @property {number} [worker_ns]
 * @property {number[]} [by_rank_ns]
 * @property {{total_ns: Column}} [sampled]
 * @property {{count: number, imbalance: number | null}} [threads]
 * @property {{calls: number, pending: number, unmeasured: number,
 *   call_ns: Times, unmeasured_reasons?: Record<string, number>}} [gpu]
 * @property {RankExtremes & {count: number, common?: RankExtremes}} [ranks]
 * @property {{call?: Histogram, iteration?: Histogram, gpu?: Histogram}} [exact]
 * @property {Series} [history]
 *
 * @typedef {Record<"min" | "max" | "mean" | "stddev" | "first_non_finite_iteration", number | null>
 *   & {name: string, samples: number, non_finite: number, history?: Series, sampled?: Column}} Value
 *
 * @typedef {object} TraceRecord
 * @property {number} t_ns
 * @property {"begin" | "end" | "mark" | "set" | "add"} op
 * @property {string} name
 * @property {string} [object]
 * @property {number | null} [value]
 * @property {number | null} [row]
 * @property {number} [duration_ns]
 * @property {number} [thread]
 * @property {boolean} [repaired]
 * @property {{state: "measured", device: number, stream: number, start_ns: number,
 *   duration_ns: number} | {state: "pending" | "unmeasured", reason?: string}} [gpu]
 *
 * @typedef {{iteration: number, duration_ns: number, dropped: number, rank?: number,
 *   source?: number, records: TraceRecord[], view: TraceView, samples?: {t_ns: number,
 *   duration_ns: number, function: string | null, thread?: number}[]}} Trace
 * @typedef {{thread: number, is_gpu: boolean, device: number, stream: number, busy_ns: number,
 *   at_least: boolean}} Track
 * @typedef {[track: number, depth: number, start: number, end: number, record: number,
 *   ending?: number]} Slice
 * @typedef {{tracks: Track[], slices: Slice[]}} TraceView
 * @typedef {{kind: string, name: string | null, count: number, first_iteration: number,
 *   limits?: string[], cause?: string}} Problem
 *
 * @typedef {Record<"period_ns" | "jitter_ns" | "missed_share", number | null>
 *   & {is_steady: boolean, misses: string, time_division: string}} Pace
 * @typedef {Record<"ranks" | "open_calls" | "iterations" | "warmup_iterations" | "warmup_ns",
 *   number> & Findings & Pace & {compares_common: boolean, rows: RowView[],
 *   samples_per_rank: number[], traces: TraceView[], stutters: Stutter[], scatters: Scatter[],
 *   efficiency?: Efficiency, waiting?: string}} LoopView the last trace comes before the slowest
 * @typedef {Record<"parallel" | "load_balance" | "communication", number>} Efficiency
 * @typedef {Record<"count" | "first_iteration" | "last_iteration" | "mean_ns" | "typical_ns"
 *   | "excess_ns", number> & {row?: number, rank?: number, cause: string, in_a_row: boolean,
 *   may_go_on: boolean}} Stutter
 * @typedef {{base_ns: number, ns_per_unit: number, r2: number, least?: number, most?: number}} Fit
 * @typedef {{row: number, ceiling_ns: number, fits: (Fit | null)[]}} Scatter with a fit for each
 *   value that has history
 *
 * @typedef {object} Outlier
 * @property {number} iteration
 * @property {number} [rank]
 * @property {number} duration_ns
 * @property {number} typical_ns
 * @property {string} cause
 * @property {{row: number, excess_ns: number, first_call?: boolean, object?: string}[]} blamed
 * @property {{name: string, ns: number}[]} [functions]
 * @property {{row: number[], total_ns: number[]}} steps
 * @property {{name: string[], sum: Column, typical: Column}} [values]
 *
 * @typedef {{ranks: number, work_ns: number, wait_ns: number,
 *   history?: Record<"iterations" | "work_ns" | "wait_ns" | "max_work_ns", number[]>}} RankBand
 * @typedef {{band_width: number, history?: Axis, bands: RankBand[]}} ByRank
 * @typedef {{rank?: number, course: {iteration: number, resident_bytes: number}[]}} Memory
 *
 * @typedef {object} Loop
 * @property {LoopView} view
 * @property {string} name
 * @property {boolean} implicit
 * @property {number} iterations
 * @property {number} unfinished_iterations
 * @property {Axis} [history]
 * @property {{ranks?: number, iteration: number[], duration_ns: number[]}} [sampled]
 * @property {{iterations: Outlier[]}} [outliers]
 * @property {ByRank} [by_rank]
 * @property {Memory} [memory]
 * @property {Record<"budget_ns" | "misses" | "longest_streak", number>} [budget]
 * @property {Row[]} steps
 * @property {Value[]} values
 * @property {{last: Trace | null, slowest: Trace[]}} traces
 * @property {Problem[]} problems
 *
 * @typedef {Record<"program" | "host" | "started" | "clock", string | null>
 *   & {complete: boolean, sources: number, rank: number | null, ranks: number,
 *   meta: Record<string, string>}} Run
 * @typedef {{run: Run, loops: Loop[], problems: Problem[]}} Profile
 *
 * @typedef {{kind: string, sentence: string, values: number[], rows?: number[], cause?: string,
 *   fit?: Fit} & Partial<Record<"row" | "iteration" | "rank" | "source" | "first_iteration"
 *   | "last_iteration", number>>} Finding
 * @typedef {{unusual: boolean, more_spikes: number, findings: Finding[]}} Findings
 * @typedef {{count: number, sum: number, min: number, max: number}} Point
 */

/** @returns {Profile & {overhead: string}} */
export function readEmbedded() {
  const parse = (/** @type {string} */ id) =>
    JSON.parse(document.getElementById(id)?.textContent ?? "");
  /** @type {Profile} */
  const profile = parse("profile-data");
  const { overhead, loops } = parse("view-data");
  profile.loops.forEach((loop, i) => {
    loop.view = loops[i];
    for (const row of loop.steps) row.view = loop.view.rows[row.id];
    const { last, slowest } = loop.traces;
    (last ? [last, ...slowest] : slowest).forEach((trace, at) => (trace.view = loop.view.traces[at]));
  });
  return { ...profile, overhead };
}

/**
 * A history with all its columns. Where a point is empty, its extremes are NaN.
 * @param {Series} series
 * @returns {Point[]}
 */
export function pointsOf({ sum, count, min = sum, max = sum }) {
  return sum.map((total, i) => ({
    count: count ? count[i] : Number(total !== null),
    sum: total ?? 0,
    min: min[i] ?? NaN,
    max: max[i] ?? NaN,
  }));
}

/**
 * The shortest duration in a histogram's bucket: there are 32 to each power of two.
 * @param {number} bucket
 */
export function bucketStart(bucket) {
  const shift = Math.max(0, Math.floor(bucket / 32) - 1);
  return (bucket - 32 * shift) * 2 ** shift;
}
