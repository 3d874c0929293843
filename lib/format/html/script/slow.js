// The iterations that were slow beside the recent ones: singly, and counted by step and cause.
import { rangeChip } from "./chip.js";
import { button, card, element, fill, plainTable } from "./dom.js";
import { blamesNoStep, causeText } from "./kept.js";
import { durationText, nameText, numberText } from "./text.js";

/**
 * @param {import("./tree.js").Tree} tree
 * @param {number} row
 */
function blamedText(tree, row) {
  return row ? tree.label(tree.rows[row]) : "outside any step";
}

/** @param {string} cause */
function causeTag(cause) {
  const look = blamesNoStep(cause) || cause === "unknown" ? "machine" : "cause";
  return element("span", { class: "tag", "data-kind": look }, causeText(cause));
}

/**
 * Where a slow iteration's excess went. Nothing if no step is to blame.
 * @param {import("./tree.js").Tree} tree
 * @param {import("./profile.js").Outlier} outlier
 */
export function excessText(tree, { cause, blamed, functions = [] }) {
  if (blamesNoStep(cause)) return "";
  const steps = blamed.map(({ row, excess_ns: ns, first_call: isFirst, object }) =>
    `${blamedText(tree, row)} +${durationText(ns)}${isFirst ? " (first call)" : ""}` +
    (object === undefined ? "" : `, mostly on ${nameText(object)}`));
  const inside = functions.map(({ name, ns }) => `about ${durationText(ns)} in ${nameText(name)}`);
  return [...steps, ...inside].join("; ");
}

/** @param {import("./focus.js").Focus} focus */
function outlierTable(focus) {
  const lines = [...focus.kept.values()].filter(({ iteration }) => focus.holds(iteration))
    .sort((a, b) => b.duration_ns - a.duration_ns).flatMap((one) => (one.outlier ? [[
      button(one.title, () => focus.go({ iteration: one, show: "timeline" }), "link"),
      durationText(one.duration_ns),
      durationText(one.outlier.typical_ns),
      causeTag(one.outlier.cause),
      element("span", { class: "name" }, excessText(focus.tree, one.outlier) || "–"),
    ]] : []));
  return lines.length ? plainTable(["Iteration", ">Took", ">Typically", "Cause", "Excess in"], lines) :
    element("p", { class: "hint" }, "None was kept in this range.");
}

/** @param {import("./focus.js").Focus} focus */
function stutterTable(focus) {
  const { loop, tree, course } = focus;
  const lines = [...loop.view.stutters].sort((a, b) => b.excess_ns - a.excess_ns).map((stutter) => {
    const { row, cause, rank, first_iteration: first, last_iteration: last } = stutter;
    const span = `${numberText(first)} to ${stutter.may_go_on ? "at least " : ""}${numberText(last)}` +
      (loop.view.ranks > 1 && rank !== undefined ? ` on rank ${rank}` : "");
    const range = course?.rangeOver(first, last) ?? null;
    return [
      button(span, () => focus.go({ range, show: "history" }), "link"),
      (stutter.may_go_on ? "the first " : "") + numberText(stutter.count) +
        (stutter.in_a_row ? " in a row" : ""),
      ...[stutter.mean_ns, stutter.typical_ns, stutter.excess_ns].map(durationText),
      causeTag(cause),
      element("span", { class: "name" },
        row === undefined || blamesNoStep(cause) ? "–" : blamedText(tree, row)),
    ];
  });
  return plainTable(["Iterations", ">Slow ones", ">Mean", ">Typically", ">Excess in all", "Cause",
    "Step"], lines);
}

/**
 * Null if there were none.
 * @param {import("./focus.js").Focus} focus
 */
export function slowCard(focus) {
  const { outliers, view } = focus.loop;
  const [hasSingles, hasStutters] = [!!outliers?.iterations.length, view.stutters.length > 0];
  if (!hasSingles && !hasStutters) return null;
  const singles = element("div");
  if (hasSingles) focus.on(["range"], () => fill(singles, [outlierTable(focus)]));
  return card("slow", "Slow iterations", "The worst, each measured against those just before it",
    [rangeChip(focus)], singles,
    hasStutters && element("h3", {}, "Stutters ",
      element("small", {}, "Repeated slow iterations of the whole run, by step and cause")),
    hasStutters && stutterTable(focus));
}
