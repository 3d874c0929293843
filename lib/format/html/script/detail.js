// The selected row: how its times are distributed, and its other figures.
import { choice, element, factList, fill } from "./dom.js";
import { bucketStart } from "./profile.js";
import { rankBars } from "./rankbars.js";
import { paintRectangle, paintText, surface } from "./surface.js";
import { amountText, countText, durationText, nameText, numberText, percentText } from "./text.js";

/**
 * @typedef {import("./profile.js").Row} Row
 * @typedef {import("./profile.js").Histogram} Histogram
 * @typedef {import("./profile.js").Times} Times
 */

const MOST_BARS = 48;
const MOST_OBJECTS = 5;

/**
 * Buckets grow in proportion, so the axis is logarithmic.
 * @param {import("./surface.js").Pen} pen
 * @param {number} width
 * @param {number} height
 * @param {{histogram: Histogram, times: Times, colour: string}} distribution
 */
function paintHistogram(pen, width, height, { histogram: { buckets, counts }, times, colour }) {
  const first = Math.max(0, buckets[0] - 2);
  const span = buckets[buckets.length - 1] + 3 - first;
  const perBar = Math.ceil(span / MOST_BARS);
  const bars = new Array(Math.ceil(span / perBar)).fill(0);
  buckets.forEach((bucket, i) => (bars[Math.floor((bucket - first) / perBar)] += counts[i]));
  const [barWidth, tallest, bottom] = [width / bars.length, Math.max(...bars), height - 20];
  bars.forEach((count, i) => {
    // A single slow call among millions must still show.
    const top = bottom - Math.max(3, (count / tallest) * (bottom - 18));
    if (count) paintRectangle(pen, colour, i * barWidth, top, (i + 1) * barWidth - 1, bottom);
  });
  paintRectangle(pen, "line", 0, bottom, width, bottom + 1);

  const xOf = (/** @type {number | null} */ ns) => {
    const bucket = buckets.find((at) => bucketStart(at + 1) > (ns ?? 0)) ?? first + span - 3;
    return ((bucket + 0.5 - first) / perBar) * barWidth;
  };
  const tail = xOf(times.p99) - xOf(times.p50) > 26;
  for (const name of /** @type {(keyof Times)[]} */ (tail ? ["p50", "p99"] : ["p50"])) {
    const x = xOf(times[name]);
    paintRectangle(pen, "muted", x, 14, x, bottom);
    paintText(pen, name, x, 6, "center");
  }
  const ends = buckets.length > 1 ? [times.min, times.max] : [times.p50];
  for (const ns of ends) {
    paintText(pen, durationText(ns), xOf(ns), height - 8, "center");
  }
}

/**
 * @param {Row} row
 * @param {boolean} comparesCommon whether ranks are compared over the iterations that all have
 * @returns {[string, string | undefined | false][]}
 */
function parallelFacts({ gpu, threads, ranks }, comparesCommon) {
  const compared = comparesCommon ? ranks?.common : ranks;
  const reasons = Object.keys(gpu?.unmeasured_reasons ?? {}).join(", ").replaceAll("_", " ");
  const onRank = (/** @type {number | null} */ ns, /** @type {number | null} */ rank) =>
    ns !== null &&
    `${durationText(ns)} on rank ${rank}${comparesCommon ? ", in common iterations" : ""}`;
  return [
    ["GPU time", !!gpu?.calls && `${durationText(gpu.call_ns.mean)} a call`],
    ["GPU pending", !!gpu?.pending && countText(gpu.pending, "call")],
    ["GPU unmeasured", !!gpu?.unmeasured && `${countText(gpu.unmeasured, "call")}: ${reasons}`],
    ["Threads", threads && numberText(threads.count)],
    ["Busiest thread", !!threads?.imbalance && `${threads.imbalance.toFixed(2)} × the mean one`],
    ["Ranks", ranks && numberText(ranks.count)],
    ["Fastest", compared && onRank(compared.min_ns, compared.min_rank)],
    ["Slowest", compared && onRank(compared.max_ns, compared.max_rank)],
  ];
}

/**
 * @param {import("./profile.js").Quantity} quantity
 * @returns {[string, string]}
 */
function quantityFact({ title, unit, per_rank: total, rate, rate_heading: heading }) {
  const text = amountText(total, unit);
  return [nameText(title), rate === null ? text : `${text} (${numberText(rate)} ${heading})`];
}

/**
 * @param {import("./profile.js").SampledFunction} part
 * @returns {[string, string]}
 */
function functionFact({ name, time_ns: ns, share }) {
  return [nameText(name, 40), `${durationText(ns)}, ${percentText(share)} of self`];
}

/**
 * @param {import("./profile.js").CostlyObject} object
 * @returns {[string, string]}
 */
function objectFact({ name, share, per_call_ns: ns, at_least: atLeast }) {
  return [`On ${nameText(name, 24)}`,
    `${atLeast ? "at least " : ""}${percentText(share)}, ${durationText(ns)} a call`];
}

/**
 * @param {import("./tree.js").Tree} tree
 * @param {Row} row
 */
function rowFacts({ loop }, row) {
  const { view } = row;
  return factList("facts", [
    ["Total", row.kind !== "mark" && durationText(view.ns_per_rank)],
    ["Calls", numberText(view.calls_per_rank)],
    ["Still open", row.open_calls !== undefined &&
      `${countText(row.open_calls, "call")}, counted so far`],
    ["Ran in", row.iterations < loop.iterations &&
      `${numberText(view.iterations_per_rank)} of ${countText(loop.view.iterations, "iteration")}`],
    ["Blamed for", row.depth > 0 && row.misses !== undefined &&
      `${numberText(row.misses.count)} of the budget's misses`],
    ...view.quantities.map(quantityFact),
    ...(view.ratios ?? []),
    ...(view.functions ?? []).filter((part) => part.is_notable).map(functionFact),
    ...(view.objects ?? []).slice(0, MOST_OBJECTS).map(objectFact),
    ...parallelFacts(row, loop.view.compares_common),
  ]);
}

/** @param {import("./focus.js").Focus} focus */
export function detailPanel(focus) {
  const { tree, loop } = focus;
  const bars = loop.by_rank && loop.view.ranks > 1 ? rankBars(loop.by_rank, "Total time") : null;
  const scope = element("p", { class: "hint" }, "These figures are of the whole run.");
  let row = tree.root;
  let view = 0;
  const distributions = () => [
    { histogram: row.exact?.call, times: row.call_ns },
    { histogram: row.exact?.iteration, times: row.iteration_ns },
    { histogram: row.exact?.gpu, times: row.gpu?.call_ns },
  ];
  const chart = surface((pen, width, height) => {
    const { histogram, times } = distributions()[view];
    if (histogram?.buckets.length && times) {
      paintHistogram(pen, width, height, { histogram, times, colour: tree.colours[row.id] });
    } else {
      const why = row.kind === "mark" ? "A mark takes no time" : "No times to show";
      paintText(pen, why, width / 2, height / 2, "center");
    }
  });
  chart.node.setAttribute("role", "img");
  chart.node.setAttribute("aria-label", "Histogram of the figures below");
  const [title, figures] = [element("h3", { class: "name" }), element("div")];

  function update() {
    const { times } = distributions()[view];
    const names = /** @type {const} */ (["min", "mean", "stddev", "p50", "p90", "p99", "max"]);
    title.textContent = tree.pathText(row, 8192);
    fill(figures, [
      factList("spread", names.map((name) =>
        [name, typeof times?.[name] === "number" && durationText(times[name])])),
      rowFacts(tree, row),
    ]);
    chart.repaint();
    if (bars) bars.node.hidden = !row.by_rank_ns;
    bars?.show([{ label: "in all", colour: tree.colours[row.id], sums: row.by_rank_ns ?? [] }]);
  }
  const hasGpu = tree.rows.some(({ gpu }) => gpu?.calls);
  const views = choice("Distribution", ["Per call", "Per iteration", ...(hasGpu ? ["GPU"] : [])],
    (index) => {
      view = index;
      update();
    });
  views.press(0);
  focus.on(["range"], () => (scope.hidden = !focus.range));
  focus.on(["step"], () => {
    row = focus.step ?? tree.root;
    update();
  });
  return element("aside", { id: "detail" }, title, scope, views.node, chart.node, figures,
    bars && bars.node);
}
