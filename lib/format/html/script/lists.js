// The values and the problems.
import { card, element, plainTable } from "./dom.js";
import { nameText, numberText } from "./text.js";

/**
 * @param {import("./profile.js").Value} value
 * @param {import("./history.js").HistoryChart | null} history
 */
function valueLabel(value, history) {
  const name = element("span", { class: "name" }, nameText(value.name));
  if (!history || !value.history || !value.samples) return name;
  const box = element("input", { type: "checkbox" });
  box.checked = history.plots.has(value);
  box.addEventListener("change", () => history.togglePlot(value));
  return element("label", {}, box, name);
}

/**
 * @param {import("./profile.js").Loop} loop
 * @param {import("./history.js").HistoryChart | null} history
 */
export function valuesCard({ values, view }, history) {
  const lines = values.map((value, i) => [
    valueLabel(value, history),
    ...[view.samples_per_rank[i], value.min, value.mean, value.max, value.stddev].map(numberText),
    numberText(value.non_finite) + (value.non_finite ?
      `, first in iteration ${numberText(value.first_non_finite_iteration)}` : ""),
  ]);
  return card("values", "Values",
    `Of the whole run${history ? "; tick one to plot it over the run" : ""}`, [],
    plainTable(["Value", ">Samples", ">Min", ">Mean", ">Max", ">Stddev", ">Not finite"], lines));
}

/** @type {Record<string, string>} By cause, or else by kind. */
const PROBLEM_MEANINGS = {
  unclosed: "Never ended, so it was ended with what held it",
  unmatched_end: "Ended while it was not open; that end was ignored",
  clock_backwards: "The clock went back; time stood still until it caught up",
  limit: "Records were dropped",
  other_thread: "Left open on one thread and ended on another; use a span",
  overlap: "Outlasted what it began in, and was ended early; use a span",
  reentered: "A loop began again inside its own iteration; give the inner one another name",
  warmup_parent: "Work under a parent from warm-up is not counted; pass a fresh steptrace_here()",
  span_never_ended: "A span never ended, and is not counted",
  history_full: "No history: there were more than 4,096 series",
  quantity_left_out: "A quantity was left out: there were over 16, or its units differed",
  budgets_differ: "The merged profiles had different budgets, so the merge has none",
  first_iterations_differ: "Ranks numbered their iterations differently, so there is no history",
  figures_only: "No traces or history: memory ran short",
};

/** @param {import("./profile.js").Problem[]} problems */
export function problemsCard(problems, id = "problems", title = "Problems") {
  const lines = problems.map(({ kind, name, count, first_iteration: first, limits, cause }) => [
    element("span", { class: "tag", "data-kind": "problem" }, kind),
    element("span", { class: "name" }, name === null ? "–" : nameText(name)),
    PROBLEM_MEANINGS[cause ?? kind] +
      (limits ? ` (${limits.join(", ").replaceAll("_", " ")})` : ""),
    numberText(count),
    numberText(first),
  ]);
  return card(id, title, "", [],
    plainTable(["Kind", "Name", "What happened", ">Times", ">First iteration"], lines));
}
