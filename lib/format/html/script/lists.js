// The findings, the values and the problems.
import { button, card, element, fill } from "./dom.js";
import { countText, durationText, nameText, numberText } from "./text.js";

/** The rest are folded away, so that many spikes do not bury the one drift. */
const FINDINGS_OF_A_KIND = 2;

/**
 * @param {import("./profile.js").Loop} loop
 * @param {{openTrace: (slowest: number) => void, showRow: (id: number) => void}} links
 */
export function findingsCard({ view, steps: [{ call_ns: times }] }, links) {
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
  for (const { kind, sentence, row, slowest } of findings) {
    seen[kind] = (seen[kind] ?? 0) + 1;
    (seen[kind] > FINDINGS_OF_A_KIND ? folded : first).push(line(kind, sentence, " ",
      slowest !== undefined && button("Timeline", () => links.openTrace(slowest)),
      row !== undefined && button("Step", () => links.showRow(row))));
  }
  const hidden = folded.length + more;
  folded.push(more > 0 && line("spike", `And at least ${countText(more, "lesser spike")}.`));
  const list = (/** @type {import("./dom.js").Child[]} */ lines) =>
    fill(element("ul", { class: "findings" }), lines);
  return card("findings", "Findings", "", [], list(first), hidden > 0 &&
    element("details", {}, element("summary", {}, `${numberText(hidden)} more`), list(folded)));
}

/**
 * @param {string} look a class name
 * @param {string[]} titles
 * @param {import("./dom.js").Child[][]} lines
 */
function plainTable(look, titles, lines) {
  const line = (/** @type {"th" | "td"} */ tag, /** @type {import("./dom.js").Child[]} */ cells) =>
    element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  return element("div", { class: "scroll" }, element("table", { class: `plain ${look}` },
    element("thead", {}, line("th", titles)),
    fill(element("tbody"), lines.map((cells) => line("td", cells)))));
}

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
  return card("values", "Values", history ? "Tick one to plot it over the run" : "", [],
    plainTable("figures", ["Value", "Samples", "Min", "Mean", "Max", "Stddev", "Not finite"], lines));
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
    plainTable("", ["Kind", "Name", "What happened", "Times", "First iteration"], lines));
}
