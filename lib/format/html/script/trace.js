// A trace's slices as boxes: a lane for each depth of each thread and each GPU stream.
import { durationText, nameText, numberText } from "./text.js";
import { STEP_COLOURS } from "./tree.js";

/**
 * @typedef {import("./profile.js").TraceRecord} TraceRecord
 * @typedef {import("./lanes.js").Box} Box
 * @typedef {import("./profile.js").Track} Track
 * @typedef {import("./lanes.js").Lane} Lane
 * @typedef {{rows: number[], values: string[]}} Guilt what to mark
 */

/** @param {TraceRecord} record */
function recordText({ name, object }) {
  return nameText(name) + (object === undefined ? "" : ` on ${nameText(object)}`);
}

/**
 * A mark, or a sample of a value.
 * @param {TraceRecord} record
 * @param {boolean} isGuilty
 * @returns {Box}
 */
function pointBox(record, isGuilty) {
  const { op, value, t_ns: at, duration_ns: ns } = record;
  const amount = value === null ? "not finite" : numberText(value);
  const added = ns === undefined ? "mark" : `${durationText(ns)} timed elsewhere`;
  const label = op === "mark" ? "" : `${recordText(record)} ${op === "add" ? "+" : "="} ${amount}`;
  return { start: at, end: at, isPoint: true, isGuilty, label, colour: "muted",
    describe: () => `${label || `${recordText(record)}: ${added}`}, at ${durationText(at)}` };
}

/**
 * @param {TraceRecord} record
 * @param {TraceRecord | undefined} ending
 * @param {{start: number, end: number}} box
 * @param {boolean} onGpu
 */
function describeStep(record, ending, { start, end }, onGpu) {
  const { gpu } = record;
  const gpuText = gpu?.state === "measured" ? durationText(gpu.duration_ns) : gpu?.state;
  if (onGpu) return `${recordText(record)}: ${gpuText} on the GPU, from about ${durationText(start)}`;
  return [
    `${recordText(record)}: ${ending ? "" : "at least "}${durationText(end - start)}`,
    `from ${durationText(start)}`,
    ending?.repaired && "never ended by the program",
    gpu && `GPU ${gpuText}`,
  ].filter(Boolean).join(", ");
}

/** @param {Track} track */
function trackTitle({ thread, is_gpu: isGpu, device, stream }) {
  return isGpu ? `GPU ${device} stream ${stream}` : thread ? `worker ${thread}` : "loop thread";
}

/**
 * @param {Track} a
 * @param {Track} b
 */
function compareTracks(a, b) {
  return Number(a.is_gpu) - Number(b.is_gpu) || a.device - b.device || a.stream - b.stream ||
    a.thread - b.thread;
}

/**
 * The lane of a thread's sampled functions, if it has any.
 * @param {import("./profile.js").Trace} trace
 * @param {Track} track
 * @returns {Lane[]}
 */
function functionLanes({ samples = [] }, track) {
  const boxes = samples.filter(({ thread = 0 }) => thread === track.thread && !track.is_gpu)
    .map(({ t_ns: start, duration_ns: ns, function: name }) => {
      const label = name === null ? "(off the CPU)" : nameText(name, 200);
      return { start, end: start + ns, label, colour: "peak",
        describe: () => `${label}: about ${durationText(ns)}, from ${durationText(start)}` };
    }).sort((a, b) => a.start - b.start);
  return boxes.length ? [{ title: "its functions", boxes }] : [];
}

/**
 * @param {import("./tree.js").Tree} tree
 * @param {import("./profile.js").Trace} trace
 * @param {Guilt} guilt
 * @returns {Lane[]}
 */
function trackLanes(tree, trace, guilt) {
  const { records, view } = trace;
  const tracks = view.tracks.map((track) => ({ ...track, lanes: /** @type {Box[][]} */ ([]) }));
  /** @type {Map<string, string>} for steps without a row, as in warm-up */
  const spares = new Map();
  const spareColour = (/** @type {string} */ name) => {
    const next = `step-${(tree.bands.length + spares.size) % STEP_COLOURS}`;
    return spares.get(name) ?? (spares.set(name, next), next);
  };
  /** @type {string[]} by record, for a GPU step to have its launch's */
  const colours = [];
  for (const [track, depth, start, end, at, ending = -1] of view.slices) {
    const { lanes, is_gpu: onGpu } = tracks[track];
    const [record, lane] = [records[at], (lanes[depth] ??= [])];
    const isGuilty = !onGpu && guilt.rows.includes(record.row ?? -1);
    if (record.op === "mark") {
      lane.push(pointBox(record, isGuilty));
      continue;
    }
    colours[at] ??= tree.colours[record.row ?? -1] ?? lanes[depth - 1]?.at(-1)?.colour ??
      spareColour(record.name);
    lane.push({ start, end, label: recordText(record), colour: colours[at], isGuilty,
      describe: () => describeStep(record, records[ending], { start, end }, onGpu) });
  }
  return tracks.sort(compareTracks).flatMap((track) => {
    const total = track.thread || track.is_gpu ?
      `${track.at_least ? "≥ " : ""}${durationText(track.busy_ns)}` : "";
    return [...track.lanes.filter(Boolean).map((boxes, depth) =>
      (depth ? { boxes } : { title: trackTitle(track), total, boxes })), ...functionLanes(trace, track)];
  });
}

/**
 * A lane for each value, the guilty first.
 * @param {TraceRecord[]} records
 * @param {Guilt} guilt
 * @returns {Lane[]}
 */
function valueLanes(records, guilt) {
  /** @type {Map<string, Box[]>} */
  const byName = new Map(guilt.values.map((name) => [name, []]));
  for (const record of records.filter(({ op }) => op === "set" || op === "add")) {
    const box = pointBox(record, guilt.values.includes(record.name));
    if (!byName.get(record.name)?.push(box)) byName.set(record.name, [box]);
  }
  return [...byName.values()].filter((boxes) => boxes.length)
    .map((boxes, i) => (i ? { boxes } : { title: "values", boxes }));
}

/**
 * @param {import("./tree.js").Tree} tree
 * @param {import("./profile.js").Trace} trace
 * @param {Guilt} guilt
 * @returns {Lane[]}
 */
export function traceLanes(tree, trace, guilt) {
  const [label, total] = [nameText(tree.loop.name), durationText(trace.duration_ns)];
  const whole = { start: 0, end: trace.duration_ns, label, colour: "rest",
    isGuilty: guilt.rows.includes(0), describe: () => `${label}: ${total}` };
  return [{ title: "iteration", total, boxes: [whole] }, ...trackLanes(tree, trace, guilt),
    ...valueLanes(trace.records, guilt)];
}
