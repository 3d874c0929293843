// A trace's records as boxes: a lane for each depth of each thread and each GPU stream.
import { durationText, nameText, numberText } from "./text.js";
import { STEP_COLOURS } from "./tree.js";

/**
 * @typedef {import("./profile.js").TraceRecord} TraceRecord
 * @typedef {import("./lanes.js").Box} Box
 * @typedef {{box: Box, ending?: TraceRecord, stream?: Track}} OpenStep
 * @typedef {{title: string, order: number[], lanes: Box[][], open: OpenStep[], last: number}} Track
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

/**
 * @param {TraceRecord} record
 * @param {OpenStep} step
 */
function describeStep(record, { box, ending }) {
  const { gpu } = record;
  return [
    `${recordText(record)}: ${ending ? "" : "at least "}${durationText(box.end - box.start)}`,
    `from ${durationText(box.start)}`,
    ending?.repaired && "never ended by the program",
    gpu && `GPU ${gpu.state === "measured" ? durationText(gpu.duration_ns) : gpu.state}`,
  ].filter(Boolean).join(", ");
}

class TraceLayout {
  /** @type {Map<string, Track>} */
  tracks = new Map();
  /** @type {Map<string, string>} for steps without a row, as in warm-up */
  spareColours = new Map();

  /** @param {import("./tree.js").Tree} tree */
  constructor(tree) {
    this.tree = tree;
  }

  /**
   * @param {string} title
   * @param {...number} order
   */
  track(title, ...order) {
    const key = order.join();
    const track = this.tracks.get(key) ?? { title, order, lanes: [], open: [], last: 0 };
    this.tracks.set(key, track);
    return track;
  }

  /** @param {number} number */
  thread(number) {
    return this.track(number ? `worker ${number}` : "loop thread", 0, number);
  }

  /**
   * @param {Track} track
   * @param {Box} box
   */
  place(track, box) {
    (track.lanes[track.open.length] ??= []).push(box);
  }

  /**
   * @param {TraceRecord} record
   * @param {Track} track
   */
  colourOf({ row, name }, track) {
    if (typeof row === "number") return this.tree.colours[row];
    const outer = track.open.at(-1)?.box.colour;
    if (outer) return outer;
    const spare = (this.tree.bands.length + this.spareColours.size) % STEP_COLOURS;
    const colour = this.spareColours.get(name) ?? `step-${spare}`;
    this.spareColours.set(name, colour);
    return colour;
  }

  /**
   * @param {TraceRecord} record
   * @param {Track} track
   */
  begin(record, track) {
    const { t_ns: start, gpu } = record;
    /** @type {OpenStep} */
    const step = { box: { start, end: start, label: recordText(record),
      colour: this.colourOf(record, track), describe: () => describeStep(record, step) } };
    this.place(track, step.box);
    track.open.push(step);
    if (gpu?.state !== "measured") return;
    step.stream = this.track(`GPU ${gpu.device} stream ${gpu.stream}`, 1, gpu.device, gpu.stream,
      record.thread ?? 0);
    this.place(step.stream, { ...step.box, start: gpu.start_ns, end: gpu.start_ns + gpu.duration_ns,
      describe: () => `${recordText(record)}: ${durationText(gpu.duration_ns)} on the GPU, ` +
        `from about ${durationText(gpu.start_ns)}` });
    step.stream.open.push(step);
  }

  /** @param {TraceRecord} record */
  add(record) {
    const track = this.thread(record.thread ?? 0);
    const { t_ns: time, op } = record;
    track.last = time;
    if (op === "begin") {
      this.begin(record, track);
    } else if (op === "end") {
      const step = track.open.pop();
      if (!step) return;
      step.ending = record;
      step.box.end = time;
      step.stream?.open.pop();
    } else {
      this.place(op === "mark" ? track : this.track("values", 2), { start: time, end: time,
        isPoint: true, label: "", colour: "muted", describe: () => describePoint(record) });
    }
  }
}

/**
 * @param {Track} a
 * @param {Track} b
 */
function compareTracks(a, b) {
  return a.order.map((number, i) => number - b.order[i]).find(Boolean) ?? 0;
}

/**
 * @param {import("./tree.js").Tree} tree
 * @param {import("./profile.js").Trace} trace
 */
export function layOutTrace(tree, trace) {
  const layout = new TraceLayout(tree);
  for (const record of trace.records) layout.add(record);
  const tracks = [...layout.tracks.values()].sort(compareTracks);
  for (const { open, last } of tracks) {
    // Where records were dropped, an open step is only known to have run up to the last one kept.
    const end = Math.max(last, trace.dropped ? 0 : trace.duration_ns);
    for (const { box } of open) box.end = Math.max(box.end, end);
  }
  const label = nameText(tree.loop.name);
  const whole = { start: 0, end: trace.duration_ns, label, colour: "rest",
    describe: () => `${label}: ${durationText(trace.duration_ns)}` };
  /** @type {import("./lanes.js").Lane[]} */
  const lanes = [{ title: "iteration", boxes: [whole] }, ...tracks.flatMap(({ title, lanes: own }) =>
    own.map((boxes, depth) =>
      ({ title: depth ? "" : title, boxes: boxes.sort((a, b) => a.start - b.start) })))];
  const span = lanes.flatMap(({ boxes }) => boxes).reduce((end, box) => Math.max(end, box.end), 0);
  return { lanes, span };
}
