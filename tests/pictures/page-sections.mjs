// What each section of the page shows.
import assert from "node:assert/strict";
import { activate, browser, figuresOf, focusIsIn, focusOn, inScene, isInView, isPainted, labelsOn,
  stepNames, tabTo, text, texts } from "./reader.mjs";

const background = () => browser.run(() => getComputedStyle(document.body).backgroundColor);

await inScene("simulation", "every section is there and every chart is drawn", async () => {
  assert.deepEqual(await texts("h2"),
    ["Findings", "Problems", "Over the run", "Steps", "Flame graph", "Slow iterations", "Timeline",
      "Step against value", "Values"]);
  for (const chart of ["#history", "#flame", "#timeline"]) {
    assert.ok(await isPainted(`${chart} canvas`, "step-1"), chart);
  }
  assert.ok(await isPainted("#detail canvas", "rest"));
  assert.ok(await isPainted(".plot canvas", "range"));
  assert.deepEqual(await texts("#steps tbody tr:last-child td:nth-child(n+3)"),
    ["300 µs", "300 µs", "1", "300 µs", "300 µs", "300 µs"]);
  assert.match(await text("#problems tbody"), /^uncloseddraw.*13$/);
});

await inScene("simulation", "a spike is flagged, explained and linked to its timeline", async () => {
  assert.ok(await isPainted("#history canvas", "alert"));
  assert.match(await text("#findings li:first-child"), /1,234.*solve › cg/);
  await tabTo("#findings li:first-child button");
  await browser.press("Enter");
  assert.match(await text("#timeline [aria-pressed=true]"), /^Slowest: 1,234/);
  assert.match(await text("#timeline .readout"), /^cg: 40.0 ms/);
  assert.ok(await isInView("#timeline canvas"));
  assert.ok(await isPainted("#timeline canvas", "alert"));
  assert.ok((await labelsOn("#timeline canvas")).includes("sweeps = 400"));
  await activate("#timeline", "Last: 1,999 · 3.39 ms");
  assert.ok(!(await isPainted("#timeline canvas", "alert")));
});

await inScene("simulation", "keys walk the history", async () => {
  await tabTo(".history");
  await browser.press("End", "ArrowLeft");
  assert.match(await text(".history > .legend"), /^Mean of 1,992 to 1,995.*draw300 µs/);
  assert.match(await text(".plot .legend"), /^sweeps20$/m);
});

await inScene("simulation", "keys sort, collapse and filter the tree", async () => {
  await tabTo("#steps th:nth-child(3)");
  await browser.press("Enter");
  assert.deepEqual(await stepNames(),
    ["animate", "solve", "cg", "assemble", "converged", "collide", "draw"]);
  await tabTo("#steps tbody");
  await browser.press("ArrowDown", "ArrowDown");
  assert.equal(await text("#detail h3"), "solve › cg");
  assert.match(await text("#detail .spread"), /min2.00 ms.*max40.0 ms/);
  await browser.press("ArrowLeft", "ArrowLeft");
  assert.deepEqual(await stepNames(), ["animate", "solve", "collide", "draw"]);
  assert.ok(await focusIsIn("[aria-expanded=false]"));
  await tabTo("#steps input");
  await browser.press("C", "g");
  assert.deepEqual(await stepNames(), ["animate", "solve", "cg"]);
});

await inScene("simulation", "the flame graph zooms by pointer and by key", async () => {
  await browser.click("#flame canvas", 0.6, 55);
  assert.equal(await text("#detail h3"), "solve › cg");
  assert.ok(!(await isPainted("#flame canvas", "step-1")));
  await browser.press("Escape");
  assert.ok(await isPainted("#flame canvas", "step-1"));
});

await inScene("simulation", "each loop has a page, with a history if it has one", async () => {
  await tabTo("nav [aria-pressed=false]");
  await browser.press("Enter");
  assert.deepEqual(await stepNames(), ["program", "load", "animate"]);
  assert.equal(await text("#history"), "");
});

await inScene("warmup", "the theme follows the system, and then its button", async () => {
  assert.equal(await background(), "rgb(17, 21, 27)");
  assert.ok(await isPainted("#timeline canvas", "step-0"));
  await tabTo("#theme");
  await browser.press("Enter");
  assert.equal(await background(), "rgb(246, 247, 249)");
  assert.ok(await isPainted("#timeline canvas", "step-0"));
}, { scheme: "dark" });

await inScene("warmup", "a loop in warm-up says so and shows its last iteration", async () => {
  assert.match(await text(".notes"), /still in warm-up/);
  assert.deepEqual(await texts("h2"), ["Timeline"]);
});

await inScene("budget", "the summary has the budget, and a row its misses and objects", async () => {
  assert.match(await text(".headline"),
    /Period4.18 msJitter1.03 msBudget5.00 msMissed3 \(3.0%\)Longest streak2/);
  assert.match(await text(".notes"), /^Missed: iterations 10 .* solve for 3 misses/);
  assert.deepEqual(await texts("#steps tbody small"), ["wait"]);
  assert.match(await text(".history > .legend"), /budget5.00 ms/);
  assert.ok((await labelsOn("#timeline canvas")).includes("budget"));
  assert.match(await text("#inside tbody"), /^<b>liversolve3.18 ms100.0%/);
  await tabTo("#steps tbody");
  await browser.press("ArrowDown");
  assert.match(await text("#detail .facts"), /Blamed for3 .*On <b>liver100.0%, 3.18 ms a call/);
});

await inScene("saving", "an uneven loop is not called steady, even without a finding", async () => {
  assert.match(await text("#findings li:first-child"), /^uneven.*median is 1.01 ms, and p99 4.99/);
});

await inScene("nothing", "an empty run says so", async () => {
  assert.equal(await text("main"), "Nothing was recorded.");
});

await inScene("names", "odd names are text, and stay distinct", async () => {
  const names = await texts("#steps tbody td:first-child");
  for (const name of ["</script>", "<!--", "<!--<script>", '"a\\nb"', '"a b "', "\\xFF", '""']) {
    assert.ok(names.includes(name), name);
  }
  assert.equal(new Set(names).size, names.length);
  assert.match(await text("#findings"), /<!--<\/script>/);
  assert.deepEqual(await texts("img"), []);
});

await inScene("parallel", "the timeline has the workers and the GPU streams", async () => {
  await tabTo("#timeline .lanes");
  const lanes = [];
  for (let lane = 0; lane < 9; lane++) {
    await browser.press("ArrowDown", "Home");
    lanes.push((await text("#timeline .readout")).split(",")[0]);
  }
  assert.deepEqual(lanes.slice(3, 8), ["kernel: 100 µs", "kernel: 200 µs",
    "stencil: 100 µs on the GPU", "edges: 30.0 µs on the GPU", "copy: 80.0 µs on the GPU"]);
  assert.match((await labelsOn("#timeline canvas")).join("|"),
    /worker \d\|100 µs\|.*worker \d\|200 µs\|GPU 0 stream 1\|150 µs/);
});

await inScene("ranks", "merged ranks show the mean rank and name the slowest", async () => {
  assert.match(await text(".headline"), /^Iterations of animate100Total400 ms/);
  assert.ok(!(await isPainted("#history canvas", "alert")), "a slow rank is not a row of spikes");
  await tabTo("#steps tbody");
  await browser.press("End");
  assert.match(await text("#detail"), /Slowest600 ms on rank 2/);
});

await inScene("uneven", "a loop on one of two ranks has that rank's figures", async () => {
  assert.match(await text(".headline"), /^Iterations of animate10Total200 µs/);
  assert.match(await text("#detail .facts"), /^Total200 µsCalls10/);
  assert.match(await text("#values tbody"), /^contacts103/);
});

await inScene("uneven", "GPU time has pending calls and children, and GB/s is by it", async () => {
  assert.equal(await text("#steps th:nth-child(9)"), "GPU");
  assert.deepEqual(await texts("#steps td:nth-child(9)"), ["300 µs", "100 µs", "200 µs", "200 µs"]);
  await tabTo("#steps tbody");
  await browser.press("ArrowDown");
  assert.match(await text("#detail .facts"), /Bytes10.0 MB \(10 GB\/s\)/);
  await browser.press("ArrowDown");
  assert.match(await text("#detail .facts"), /Bytes10.0 MB \(5 GB\/s\)/);
});

await inScene("quantities", "invented quantities and the worst pause are shown", async () => {
  await tabTo("#steps tbody");
  await browser.press("End");
  assert.deepEqual((await texts("#detail .facts > div")).slice(2), [
    "Stalled2.00 ms (0.25 over wall)", '"<b>Spilt|\\n"12.0 MB (1.5 GB/s)',
    "Gremlins600 (75,000 per second)"]);
  assert.match(await text("footer"), /^steptrace's own overhead: .* Worst pause: 40.0 µs\.$/);
});

await inScene("large", "2,000 rows and a full trace can be walked to their ends", async () => {
  await tabTo("#steps tbody");
  await browser.press("End");
  assert.equal(await text("#detail h3"), "phase 1960 › kernel 1999");
  assert.ok(await isInView("#steps [aria-selected]"));
  assert.match(await text("#timeline .notice"), /^12,564 later records/);
  await tabTo("#timeline .lanes");
  await browser.press("ArrowDown", "ArrowDown", "End");
  assert.match(await text("#timeline .readout"), /^phase 1640: at least/);
  // Lines are made as they near the view, and all of them for printing.
  await browser.run(() => dispatchEvent(new Event("beforeprint")));
  assert.equal((await stepNames()).length, 2001);
});

await inScene("graph", "findings have the page's figures, and names as they are", async () => {
  assert.match(await text("#findings"), /iterations, one in every 50, from 1,049 to 2,199/);
  assert.match(await text("#findings"), /takes 10.0 µs × contacts 2000 us \(R² 1.00\)/);
});

await inScene("graph", "long names keep their ends, and like ones are told apart", async () => {
  const labels = await texts(".history > .legend .name");
  assert.ok(labels.includes("Mechanical (Liver) EulerImplicitSolver › MBKSolve"));
  assert.ok(labels.includes("Mechanical (Instrument) EulerImplicitSolver › MBKSolve"));
  assert.ok(labels.includes("UpdateMappingVisitor"));
  assert.ok(await browser.run(() => [...document.querySelectorAll(".legend > div, .steps td")]
    .every((node) => node.scrollWidth <= node.clientWidth)));
});

await inScene("graph", "sorting by Self puts the costliest of all steps first", async () => {
  await activate("#steps thead", "Self");
  assert.equal(await text("#steps .tools [aria-pressed=true]"), "Flat list");
  assert.deepEqual((await texts("#steps tbody td:first-child")).slice(1, 3),
    ["MBKSolvein Mechanical (Liver) EulerImplicitSolver",
      "MBKSolvein Mechanical (Instrument) EulerImplicitSolver"]);
  assert.match((await stepNames())[0], /GaussSeidel$/);
  await activate("#steps", "Tree");
  assert.equal((await stepNames())[0], "Animate");
});

await inScene("graph", "the filter takes a path, marks it, and says if none matches", async () => {
  await focusOn("#steps input");
  await browser.press(..."liver/mbk");
  assert.equal(await text("#steps .status"), "1 step found");
  assert.deepEqual(await texts("#steps mark"), ["Liver", "MBK"]);
  assert.equal((await stepNames()).length, 6);
  await browser.press("!");
  assert.equal(await text("#steps .status"), "No step matches “liver/mbk!”.");
  assert.deepEqual(await stepNames(), []);
});

await inScene("graph", "stutters are counted, and a slow iteration opens without a trace", async () => {
  assert.deepEqual(await texts("#slow h3 + .scroll tbody tr:first-child td"), ["1,049 to 2,199", "22",
    "12.5 ms", "3.85 ms", "190 ms", "not known", "Mechanical (Liver) EulerImplicitSolver › MBKSolve"]);
  assert.match(await text("#slow"), /1,599 to at least 1,662the first 64 in a row/);
  await activate("#findings", "Slowest");
  assert.match(await text("#timeline .readout"), /^MBKSolve: 10.0 ms/);
  await activate("#slow", "1,949");
  assert.match(await text("#timeline .summary"), /^Iteration 1,949 took 13.4 ms.*MBKSolve \+8.92 ms/);
  assert.match(await text("#timeline .readout"), /Liver.* › MBKSolve: 9.85 ms$/);
  assert.match(await text("#timeline .notice"), /timeline was not kept/);
});

await inScene("simulation", "a cost finding opens its plot, and any pair has a fit", async () => {
  await activate("#findings", "Plot");
  assert.ok(await isInView("#scatter canvas"));
  assert.deepEqual(await texts("#scatter option:checked"), ["collide", "contacts"]);
  assert.match(await text("#scatter .fit"), /^collide takes 200 µs \+ 3.00 µs × contacts \(R² 1.00\)/);
  assert.ok(await isPainted("#scatter canvas", "alert"));
  await browser.press("End");
  assert.match(await text("#scatter .readout"), /^Iteration [\d,]+: collide 800 µs, contacts 200$/);
  await browser.press("Enter");
  assert.match(await text("#timeline .summary"), /took 3.60 ms\.$/);
  await focusOn("#scatter select");
  await browser.press("a");
  assert.equal(await text("#scatter .fit"),
    "No fit: there are too few dots, or one of the two does not vary.");
  await browser.run(() => (location.hash = "step=&value=contacts"));
  await browser.painted();
  assert.match(await text("#scatter .fit"), /^Least squares: 3.00 ms \+ 3.00 µs × contacts \(R² 1.00\)/);
});

await inScene("waiting", "the heat map follows a slow rank that moves", async () => {
  assert.deepEqual(await texts("#ranks dd"), ["42.9%", "75.0%", "57.1%"]);
  await activate("#findings", "Ranks");
  await browser.press("ArrowDown", "ArrowDown");
  assert.equal(await text("#ranks .split > div > .readout"),
    "Rank 1, iterations 0 to 1: 6.00 ms of work and 1.00 ms of waiting in the mean iteration");
  await browser.hover("#ranks canvas", 0.99, 28 + 3 * 20 + 10);
  assert.match(await text("#ranks .readout"), /^Rank 3, iterations 126 to 127: 6.00 ms of work/);
  assert.ok(await isPainted("#ranks canvas", "waiting"));
  await browser.hover("#detail .by-rank canvas", 0.4, 50);
  assert.equal(await text("#detail .readout"), "Rank 1: 512 ms in all");
  assert.equal((await figuresOf("solve")).at(-1), "+33%");
  assert.match(await text("#steps .scroll + .hint"), /^Slowest rank: how much longer/);
});

await inScene("bands", "one slow rank shows in a band of several", async () => {
  await focusOn("#ranks [tabindex]");
  await browser.press("ArrowDown");
  assert.match(await text("#ranks .readout"), /^Ranks 0 to 1, .*4.00 ms of work.*up to 6.00 ms/);
});

await inScene("measured-1.1.json", "causes, memory, functions and counters are shown", async () => {
  assert.match(await text("#slow tbody"),
    /^15 on rank 126.0 ms5.63 msmore worksolve \+20.1 ms; about 19.3 ms in relax/);
  assert.match(await text(".plot .legend"), /resident memoryat iteration 21 on rank 021.7 MB/);
  assert.deepEqual(await texts("#inside h3"), ["Functions", "Counters"]);
  assert.match(await text("#inside tbody"), /^relaxsolve5.55 ms92.7%[^]*^sim200/m);
  assert.ok((await labelsOn("#timeline canvas")).includes("relax"));
});

await inScene("open", "an open step is marked", async () => {
  assert.match(await text(".notes"), /1 call still open/);
  assert.deepEqual(await texts("#steps tbody small"), ["still open"]);
  assert.match(await text("#detail"), /Still open1 call, counted so far/);
}, { hash: "#step=/load" });

await inScene("running", "a history that stops short has a legend of its own iterations", async () => {
  assert.match(await text("#history .notice"), /^History reaches iteration 999\./);
  assert.match(await text(".history > .legend"),
    /^Mean of 1 to 9993.45 msthe slowest of them3.60 ms.*cg2.00 ms/);
});

await inScene("waiting", "a trace is not called the slowest where a rank waited longer", async () => {
  assert.match(await text(".headline"), /Slowest7.02 ms/);
  assert.match(await text("#timeline [aria-pressed=true]"), /^0 on rank 1 · 7.00 ms$/);
});

await inScene("running", "without traces, the timeline opens on the slowest kept iteration", async () => {
  assert.equal(await text("#timeline .caption"), "One iteration");
  assert.match(await text("#timeline .summary"), /^Iteration 1,234 took 41.3 ms/);
});

await inScene("saving", "a value with several samples in an iteration is said to be summed", async () => {
  assert.match(await text("#values tbody"), /^file size50101520/);
  assert.equal(await text(".plot .legend"), "file size (summed)30");
  assert.equal((await texts("#scatter option:checked"))[1], "file size (summed)");
  assert.equal(await text("#timeline .run"), "file size (summed)30");
}, { hash: "#iteration=40" });

for (const fixture of ["history", "profile", "ranks", "workers-gpu"]) {
  await inScene(`${fixture}-1.0.json`, `release 1.0's ${fixture} has a page`, async () => {
    assert.ok((await stepNames()).length > 1);
    assert.ok(await isPainted("#flame canvas", "step-0"));
    assert.equal(await text("#scatter, #slow, #ranks"), "");
    assert.doesNotMatch(await text("main"), /NaN(?! or infinite)|undefined|null(?! name)/);
  }, { hash: "#range=2-30" });
}
