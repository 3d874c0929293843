// The html report as a reader meets it. usage: node page.mjs PRINT_SCENE
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { Chromium } from "./chromium.mjs";

const directory = mkdtempSync(join(tmpdir(), "steptrace-"));
const browser = await Chromium.start(join(directory, "browser"));

/** Every case also shows that the page raises no error and asks for nothing but itself. */
function inScene(scene, name, body, scheme = "light") {
  return test(name, { timeout: 120_000 }, async () => {
    const path = join(directory, `${scene}.html`);
    if (!existsSync(path)) {
      writeFileSync(path, execFileSync(process.argv[2], [scene, "html"], { maxBuffer: 1 << 28 }));
    }
    await browser.open(path, scheme);
    assert.deepEqual(browser.errors, []);
    await body();
    assert.deepEqual(browser.errors, []);
    assert.deepEqual(browser.requests.filter((url) => url !== "data:,"), [pathToFileURL(path).href]);
  });
}

const texts = (selector) => browser.run((wanted) =>
  [...document.querySelectorAll(wanted)].map((node) => node.textContent), selector);
const text = async (selector) => (await texts(selector)).join("\n");
const stepNames = () => texts("#steps tbody .name");
const focusIsIn = (selector) =>
  browser.run((wanted) => !!document.activeElement.closest(wanted), selector);

async function tabTo(selector) {
  for (let presses = 0; !(await focusIsIn(selector)); presses++) {
    assert.ok(presses < 80, `Tab does not reach ${selector}`);
    await browser.press("Tab");
  }
}

/** Whether a canvas has a pixel in one of the theme's colours. */
const isPainted = (selector, colour) => browser.run((wanted, name) => {
  const canvas = document.querySelector(wanted);
  const hex = getComputedStyle(canvas).getPropertyValue(`--${name}`).trim();
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const opaque = parseInt(`ff${hex.slice(5)}${hex.slice(3, 5)}${hex.slice(1, 3)}`, 16);
  return new Uint32Array(data.buffer).includes(opaque);
}, selector, colour);

const background = () => browser.run(() => getComputedStyle(document.body).backgroundColor);

await inScene("simulation", "every section is there and every chart is drawn", async () => {
  assert.deepEqual(await texts("h2"),
    ["Findings", "Problems", "Over the run", "Steps", "Flame graph", "Timeline", "Values"]);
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
  assert.match(await text("#findings li:first-child"), /1,?234.*cg/);
  await tabTo("#findings li:first-child button");
  await browser.press("Enter");
  assert.match(await text("#timeline [aria-pressed=true]"), /^Slowest: 1,234/);
  await browser.press("ArrowDown", "ArrowDown", "ArrowRight", "ArrowDown", "ArrowRight");
  assert.match(await text("#timeline .readout"), /^cg: 40.0 ms/);
});

await inScene("simulation", "keys walk the history", async () => {
  await tabTo(".history");
  await browser.press("End", "ArrowLeft");
  assert.match(await text(".history > .legend"), /^1,992 to 1,995.*draw300 µs/);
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
}, "dark");

await inScene("warmup", "a loop in warm-up says so and shows its last iteration", async () => {
  assert.match(await text("main > .notice"), /still in warm-up/);
  assert.deepEqual(await texts("h2"), ["Timeline"]);
});

await inScene("budget", "the summary has the budget, and a row its misses and objects", async () => {
  assert.match(await text(".headline"),
    /Period4.18 msJitter1.03 msBudget5.00 msMissed3 \(3.0%\)Longest streak2/);
  assert.match(await text("main > .notice"), /^Missed: iterations 10 .* solve for 3 misses/);
  assert.deepEqual(await texts("#steps tbody small"), ["wait"]);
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
  assert.match(await text("#detail .facts"), /Bytes10.0 MB, 10 GB\/s/);
  await browser.press("ArrowDown");
  assert.match(await text("#detail .facts"), /Bytes10.0 MB, 5 GB\/s/);
});

await inScene("quantities", "invented quantities and the worst pause are shown", async () => {
  await tabTo("#steps tbody");
  await browser.press("End");
  assert.deepEqual((await texts("#detail .facts > div")).slice(2), [
    "Stalled2.00 ms, 0.25 over wall", '"<b>Spilt|\\n"12.0 MB, 1.5 GB/s',
    "Gremlins600, 75,000 per second"]);
  assert.match(await text("footer"), /^steptrace's own overhead: .* Worst pause: 40.0 us\.$/);
});

await inScene("large", "2,000 rows and a full trace can be walked to their ends", async () => {
  assert.equal((await stepNames()).length, 2001);
  await tabTo("#steps tbody");
  await browser.press("End");
  assert.equal(await text("#detail h3"), "phase 1960 › kernel 1999");
  assert.match(await text("#timeline .notice"), /^12,564 later records/);
  await tabTo("#timeline .lanes");
  await browser.press("ArrowDown", "ArrowDown", "End");
  assert.match(await text("#timeline .readout"), /^phase 1640: at least/);
});

await browser.stop();
rmSync(directory, { recursive: true, maxRetries: 10 });
