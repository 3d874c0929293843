// The findings, each with links to its evidence.
import { button, card, element, fill, prose } from "./dom.js";
import { isInStutter, iterationKey } from "./kept.js";
import { countText, durationText, numberText } from "./text.js";

/**
 * @typedef {import("./profile.js").Finding} Finding
 * @typedef {import("./focus.js").Focus} Focus
 */

/** The rest are folded away, so that many spikes do not bury the one drift. */
const FINDINGS_OF_A_KIND = 2;
const POINTS_AROUND_A_SPIKE = 21;

/**
 * The iteration that a finding names, or for a stutter the slowest that was kept of it.
 * @param {Focus} focus
 * @param {Finding} finding
 */
function iterationOf({ loop, kept }, finding) {
  const { iteration } = finding;
  if (iteration !== undefined) return kept.get(iterationKey(loop, { ...finding, iteration }));
  return [...kept.values()].filter((one) => isInStutter(one, finding))
    .sort((a, b) => b.duration_ns - a.duration_ns)[0];
}

/**
 * @param {Focus} focus
 * @param {Finding} finding
 * @returns {[string, import("./focus.js").Move | false | null | undefined][]}
 */
function findingLinks(focus, finding) {
  const { loop, tree, course } = focus;
  const { kind, first_iteration: first = NaN, last_iteration: last = NaN } = finding;
  const [step, value] = [tree.rows[finding.row ?? -1], loop.values[finding.values[0]]];
  const iteration = iterationOf(focus, finding);
  const range = finding.iteration === undefined || iteration ? course?.rangeOver(first, last) :
    course?.rangeAround(course.pointOf(finding.iteration), POINTS_AROUND_A_SPIKE);
  const isPlotted = value && loop.view.scatters.some(({ row }) => row === step?.id);
  return [
    [kind !== "spike" ? "Slowest" : iteration?.trace ? "Timeline" : "Iteration",
      iteration && { iteration, step, value, show: "timeline" }],
    ["Zoom", range && { range, step, show: "history" }],
    ["Plot", kind !== "spike" && isPlotted && { step, value, show: "scatter" }],
    ["Memory", kind === "memory" && course && { range: null, show: "history" }],
    ["Ranks", kind === "ranks" && loop.by_rank && { step, show: "ranks" }],
    ["Step", step && { step, show: "steps" }],
  ];
}

/** @param {Focus} focus */
export function findingsCard(focus) {
  const { view, steps: [{ call_ns: times }] } = focus.loop;
  const { findings, unusual, more_spikes: more } = view;
  const line = (/** @type {string} */ kind, /** @type {import("./dom.js").Child[]} */ ...rest) =>
    element("li", {}, element("span", { class: "tag", "data-kind": kind }, kind),
      element("p", {}, ...rest));
  const summary = view.is_steady ? line("steady", "Nothing unusual.") : line("uneven",
    `Iterations vary: the median is ${durationText(times.p50)}, and p99 ${durationText(times.p99)}.`);
  /** @type {import("./dom.js").Child[][]} */
  const [first, folded] = [[!unusual && summary], []];
  /** @type {Record<string, number>} */
  const seen = {};
  for (const finding of findings) {
    const { kind } = finding;
    const links = findingLinks(focus, finding).map(([label, move]) =>
      (move ? button(label, () => focus.go(move), "link") : null));
    seen[kind] = (seen[kind] ?? 0) + 1;
    (seen[kind] > FINDINGS_OF_A_KIND ? folded : first).push(
      line(kind, ...prose(finding.sentence), " ", element("span", { class: "links" }, ...links)));
  }
  const hidden = folded.length + more;
  folded.push(more > 0 && line("spike", `And at least ${countText(more, "lesser spike")}.`));
  const list = (/** @type {import("./dom.js").Child[]} */ lines) =>
    fill(element("ul", { class: "findings" }), lines);
  return card("findings", "Findings", "", [], list(first), hidden > 0 &&
    element("details", {}, element("summary", {}, `${numberText(hidden)} more`), list(folded)));
}
