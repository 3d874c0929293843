// The embedded JSON, as far as the page reads it. doc/steptrace.schema.json describes all of it,
// but for each `view`: the figures that lib/view derives, which html.c writes.

/**
 * @typedef {Record<"min" | "max" | "mean" | "stddev" | "p50" | "p90" | "p99", number | null>} Times
 * @typedef {{buckets: number[], counts: number[]}} Histogram
 * @typedef {(number | null)[]} Column
 * @typedef {{sum: Column, count?: number[], min?: Column, max?: Column}} Series
 *
 * @typedef {{title: string, unit: "ns" | "bytes" | "count", per_rank: number,
 *   rate: number | null, rate_heading: string}} Quantity
 * @typedef {{name: string, share: number, per_call_ns: number, at_least: boolean}} CostlyObject
 * @typedef {{name: string, time_ns: number, share: number, is_notable: boolean}} SampledFunction
 * @typedef {Record<"share" | "gpu_ns" | "rank_imbalance", number | null>
 *   & Record<"time_ns" | "self_ns" | "calls" | "ns_per_rank" | "calls_per_rank"
 *   | "iterations_per_rank", number> & {quantities: Quantity[], objects?: CostlyObject[],
 *   functions?: SampledFunction[], ratios?: [string, string][]}} RowView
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
 * @property {{count: number, imbalance: number | null}} [threads]
 * @property {{calls: number, pending: number, unmeasured: number,
 *   call_ns: Times, unmeasured_reasons?: Record<string, number>}} [gpu]
 * @property {RankExtremes & {count: number, common?: RankExtremes}} [ranks]
 * @property {{call?: Histogram, iteration?: Histogram, gpu?: Histogram}} [exact]
 * @property {Series} [history]
 *
 * @typedef {Record<"min" | "max" | "mean" | "stddev" | "first_non_finite_iteration", number | null>
 *   & {name: string, samples: number, non_finite: number, history?: Series}} Value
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
 *   source?: number, records: TraceRecord[]}} Trace
 * @typedef {{thread: number, is_gpu: boolean, device: number, stream: number}} Track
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
 *   samples_per_rank: number[], traces: TraceView[]}} LoopView the last trace comes before the slowest
 *
 * @typedef {object} Loop
 * @property {LoopView} view
 * @property {string} name
 * @property {boolean} implicit
 * @property {number} iterations
 * @property {number} unfinished_iterations
 * @property {{width: number, points: number}} [history]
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
 * @typedef {{kind: string, sentence: string, row?: number, value?: number, slowest?: number}}
 *   Finding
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
