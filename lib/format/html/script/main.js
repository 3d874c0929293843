// The page: the run's details, and one loop at a time.
import { loopKey, readAddress, writeAddress } from "./address.js";
import { choice, element, factList, fill, prose } from "./dom.js";
import { Focus, showSection } from "./focus.js";
import { problemsCard } from "./lists.js";
import { loopSections } from "./loop.js";
import { listenToPrinting } from "./print.js";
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

/**
 * Shows the loop that the address names, now and whenever that changes.
 * @param {import("./profile.js").Loop[]} loops
 * @param {HTMLElement} main
 */
function showLoops(loops, main) {
  /** @type {{focus: Focus, sections: import("./dom.js").Child[]}[]} built when first shown */
  const pages = [];
  let shown = -1;
  /** @param {import("./address.js").Address} address */
  function follow(address) {
    const named = loops.findIndex((loop) => loopKey(loop) === address.loop);
    const index = named < 0 ? mainLoop(loops) : named;
    const focus = pages[index]?.focus ?? new Focus(loops[index]);
    pages[index] ??= { focus, sections: loopSections(focus) };
    if (index !== shown) fill(main, pages[index].sections);
    picker.press((shown = index));
    focus.follow(address);
  }
  const titles = loops.map((loop) => (loop.implicit ? "Outside the loops" : nameText(loop.name)));
  const picker = choice("Loop", titles, (index) => {
    const address = { ...pages[index]?.focus.address, loop: loopKey(loops[index]), show: undefined };
    writeAddress(address, false);
    follow(address);
  });
  if (loops.length > 1) main.before(element("nav", {}, picker.node));
  addEventListener("popstate", () => follow(readAddress()));
  follow(readAddress());
  showSection(readAddress().show ?? "");
}

function showPage() {
  const { run, loops, problems, overhead } = readEmbedded();
  document.title = `${nameText(run.program ?? "run")} · steptrace`;
  const main = element("main");
  document.body.append(pageHeader(run), main,
    problems.length ? problemsCard(problems, "other-problems", "Problems outside any loop") : "",
    overhead ? element("footer", { class: "caption" }, ...prose(overhead)) : "");
  listenToPrinting();
  if (loops.length) showLoops(loops, main);
  else main.append(element("p", { class: "notice" }, "Nothing was recorded."));
}

showPage();
