// The page: the run's details, and one loop at a time.
import { choice, element, factList, fill } from "./dom.js";
import { problemsCard } from "./lists.js";
import { loopSections } from "./loop.js";
import { readEmbedded } from "./profile.js";
import { nameText, numberText } from "./text.js";
import { themeButton } from "./theme.js";

/** @param {import("./profile.js").Run} run */
function pageHeader(run) {
  const optional = (/** @type {string | null} */ text) => text && nameText(text);
  return element("header", { class: "page" },
    element("h1", {}, element("span", { class: "name" }, nameText(run.program ?? "run")),
      element("small", {}, "steptrace")),
    themeButton(),
    factList("run", [
      ["written", !run.complete && "during the run"],
      ["started", optional(run.started)?.replace(/T(.*)Z$/, " $1 UTC")],
      ["host", optional(run.host)],
      ["clock", optional(run.clock)],
      ["rank", run.rank !== null && String(run.rank)],
      ["ranks", run.ranks > 0 && numberText(run.ranks)],
      ["runs merged", !run.ranks && run.sources > 1 && numberText(run.sources)],
      ...Object.entries(run.meta).map(([key, value]) =>
        /** @type {[string, string]} */ ([nameText(key), nameText(value, 200)])),
    ]));
}

/**
 * The loop that most readers came for: the named one that took the most time.
 * @param {import("./profile.js").Loop[]} loops
 */
function mainLoop(loops) {
  const weights = loops.map((loop) => (loop.implicit ? -1 : loop.steps[0].total_ns));
  return weights.indexOf(weights.reduce((a, b) => Math.max(a, b)));
}

function showPage() {
  const { run, loops, problems, overhead } = readEmbedded();
  document.title = `${nameText(run.program ?? "run")} · steptrace`;
  const main = element("main");
  /** @type {import("./dom.js").Child[][]} built when first shown */
  const sections = [];
  const titles = loops.map((loop) => (loop.implicit ? "Outside the loops" : nameText(loop.name)));
  const picker = choice("Loop", titles, (index) => {
    sections[index] ??= loopSections(loops[index]);
    fill(main, sections[index]);
  });
  document.body.append(pageHeader(run),
    loops.length > 1 ? element("nav", {}, picker.node) : "", main,
    problems.length ? problemsCard(problems, "other-problems", "Problems outside any loop") : "",
    overhead ? element("footer", { class: "caption" }, overhead) : "");
  if (loops.length) picker.choose(mainLoop(loops));
  else main.append(element("p", { class: "notice" }, "Nothing was recorded."));
}

showPage();
