// A trace's slices as boxes: a lane for each depth of each thread and each GPU stream.
import { durationText, nameText, numberText } from "./text.js";
import { STEP_COLOURS } from "./tree.js";

/**
 * @typedef {import("./profile.js").TraceRecord} TraceRecord
 * @typedef {import("./lanes.js").Box} Box
 * @typedef {import("./profile.js").Track} Track
 */

/** @param {TraceRecord} record */
function recordText({ name, object }) {
  return nameText(name) + (object === undefined ? "" : ` on ${nameText(object)}`);
}

/** @param {TraceRecord} record */
function describePoint(record) {
  const value = record.value === null ? "not finite" : numberText(record.value);
  const added = record.duration_ns === undefined ? "mark" :
    `${durationText(record.duration_ns)} timed elsewhere`;
  const what = record.op === "mark" ? added : `${record.op} ${value}`;
  return `${recordText(record)}: ${what}, at ${durationText(record.t_ns)}`;
}

/** @param {TraceRecord} record */
function pointBox(record) {
  return { start: record.t_ns, end: record.t_ns, isPoint: true, label: "", colour: "muted",
    describe: () => describePoint(record) };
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
 * @param {import("./tree.js").Tree} tree
 * @param {TraceRecord[]} records
 * @param {import("./profile.js").TraceView} view
 * @returns {import("./lanes.js").Lane[]}
 */
function trackLanes(tree, records, view) {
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
    if (record.op === "mark") {
      lane.push(pointBox(record));
      continue;
    }
    colours[at] ??= tree.colours[record.row ?? -1] ?? lanes[depth - 1]?.at(-1)?.colour ??
      spareColour(record.name);
    lane.push({ start, end, label: recordText(record), colour: colours[at],
      describe: () => describeStep(record, records[ending], { start, end }, onGpu) });
  }
  return tracks.sort(compareTracks).flatMap((track) =>
    track.lanes.map((boxes, depth) => ({ title: depth ? "" : trackTitle(track), boxes })));
}

/**
 * @param {import("./tree.js").Tree} tree
 * @param {import("./profile.js").Trace} trace
 * @param {import("./profile.js").TraceView} view
 */
export function layOutTrace(tree, trace, view) {
  const label = nameText(tree.loop.name);
  const whole = { start: 0, end: trace.duration_ns, label, colour: "rest",
    describe: () => `${label}: ${durationText(trace.duration_ns)}` };
  const values = trace.records.filter(({ op }) => op === "set" || op === "add").map(pointBox);
  /** @type {import("./lanes.js").Lane[]} */
  const lanes = [{ title: "iteration", boxes: [whole] }, ...trackLanes(tree, trace.records, view)];
  if (values.length) lanes.push({ title: "values", boxes: values });
  const span = lanes.flatMap(({ boxes }) => boxes).reduce((end, box) => Math.max(end, box.end), 0);
  return { lanes, span };
}
